package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

func TestRead(t *testing.T) {
	for _, c := range []struct{ input, want, problem string }{
		{input: `{"a":"}\\"}`, want: `{"a":"}\\"}`},
		{input: `{"a":"\"}"} and then anything`, want: `{"a":"\"}"}`},
		{input: "\xef\xbb\xbf\r\n{\r\n}\r\n", want: "{\r\n}"},
		{input: "{\"a\":\"\xff\"}", want: "{\"a\":\"\xff\"}"},
		{input: " \n", problem: "empty"},
		{input: `{"a":`, problem: "not JSON"},
		{input: "{\"a\":\"\x00\"}", problem: "not JSON"},
		{input: "\xff\xfe{\x00}\x00", problem: "UTF-16"},
		{input: `[{}]`, problem: "not a JSON object"},
		{input: `"text"`, problem: "not a JSON object"},
		{input: `{"a":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + "}", problem: "depth"},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.input), iotest.OneByteReader(strings.NewReader(c.input))} {
			got, err := Read(r, time.Minute)
			if c.problem == "" && (err != nil || string(got) != c.want) || c.problem != "" && (err == nil || !strings.Contains(err.Error(), c.problem)) {
				t.Errorf("Read(%.40q) = %.40q, %v; want %q or an error with %q", c.input, got, err, c.want, c.problem)
			}
		}
	}
}

func TestLimit(t *testing.T) {
	sized := func(n int) io.Reader { return strings.NewReader(`{"a":"` + strings.Repeat("x", n-8) + `"}`) }
	if _, err := Read(sized(model.MaxPayloadBytes), time.Minute); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, r := range []io.Reader{sized(model.MaxPayloadBytes + 1), endless{}} {
		if _, err := Read(r, time.Minute); !errors.Is(err, ErrTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

type endless struct{}

func (endless) Read(buf []byte) (int, error) {
	return copy(buf, bytes.Repeat([]byte(" "), len(buf))), nil
}

func TestStreamThatNeverCloses(t *testing.T) {
	open := func(text string) *os.File {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { w.Close(); r.Close() })
		if _, err := w.WriteString(text); err != nil {
			t.Fatal(err)
		}
		return r
	}
	if got, err := Read(open(`{"a":1}`), time.Hour); err != nil || string(got) != `{"a":1}` {
		t.Errorf("a whole object: %q, %v", got, err)
	}
	if _, err := Read(open(`{"a":`), 20*time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("half an object: %v", err)
	}
}

func TestValue(t *testing.T) {
	v := Value(`{"a":"first", "b":null, "\u0061":"last", "n":"12", "f":12.0, "big":1e30, "inner":"{\"x\":true}"}`)
	if got := v.Get("missing", "b", "a", "n").Text(); got != "last" {
		t.Errorf("Get = %q, want the last member under the first key that has a value", got)
	}
	for key, want := range map[string]int{"n": 12, "f": 12, "big": 0, "a": 0, "missing": 0} {
		if got, ok := v.Get(key).Int(); got != want || ok != (want != 0) {
			t.Errorf("Int of %s = %d, %v", key, got, ok)
		}
	}
	if !v.Get("inner").Unwrap().Get("x").IsTrue() {
		t.Error("an object in a string was not unwrapped")
	}
}

func TestOutline(t *testing.T) {
	v := Value(`{ "a": [1], "long": "` + strings.Repeat("x", 1<<20) + `", "b": "c" }`)
	if got := string(v.Outline()); got != `{"a":[1],"long":true,"b":"c"}` {
		t.Errorf("got %.100s", got)
	}
}

// FuzzAgreesWithEncodingJSON holds the lazy reader to the standard one.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a":[1,{"b":"\\"},null] ,"a" : -1e3}`, `{"\ud800":"\u0000\"","k":[[],{}]}`, "{\"a\":\"\xff\"}", `{"a":tru`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Read(bytes.NewReader(data), time.Minute)
		var want any
		if err == nil && json.Unmarshal(v, &want) == nil {
			compare(t, v, want, 0)
		}
	})
}

func compare(t *testing.T, v Value, want any, depth int) {
	var got any
	if v != nil && json.Unmarshal(v, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q is not %#v", v, want)
	}
	if depth > 8 {
		return
	}
	switch want := want.(type) {
	case string:
		if v.Text() != want {
			t.Fatalf("Text of %q = %q", v, v.Text())
		}
	case map[string]any:
		for key, member := range want {
			if member != nil && !strings.ContainsAny(key, "\ufffd\\") {
				compare(t, v.Get(key), member, depth+1)
			}
		}
	case []any:
		i := 0
		for item := range v.Items() {
			compare(t, item, want[i], depth+1)
			i++
		}
		if i != len(want) {
			t.Fatalf("%q has %d items", v, i)
		}
	}
}
