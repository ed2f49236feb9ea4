package payload

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"unicode/utf8"
)

// A Value is the text of one valid JSON value. A nil Value is absent, and
// asking a value for what it does not have gives the zero result.
type Value []byte

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.startsWith('{') }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.startsWith('[') }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.startsWith('"') }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v.startsWith('t') }

func (v Value) startsWith(c byte) bool { return len(v) > 0 && v[0] == c }

// Text returns a string's content, with invalid UTF-8 replaced.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	if plain := v[1 : len(v)-1]; bytes.IndexByte(plain, '\\') < 0 && utf8.Valid(plain) {
		return string(plain)
	}
	var text string
	_ = json.Unmarshal(v, &text) // a valid string always decodes
	return text
}

// Int returns a whole number, which models also write as 12.0 or "12".
func (v Value) Int() (int, bool) {
	f, err := strconv.ParseFloat(string(bytes.Trim(v, `" `)), 64)
	if err != nil || f != float64(int32(f)) {
		return 0, false
	}
	return int(f), true
}

// Unwrap returns the object or array that a string holds as JSON, and otherwise v itself.
func (v Value) Unwrap() Value {
	if inner := Value(bytes.TrimSpace([]byte(v.Text()))); (inner.IsObject() || inner.IsArray()) && json.Valid(inner) {
		return inner
	}
	return v
}

// Get returns the member with the first of the keys that is present and not null.
// Of two members with one key the later counts, as in JavaScript and Python.
func (v Value) Get(keys ...string) Value {
	if !v.IsObject() {
		return nil
	}
	var found Value
	best := len(keys) - 1
	for at := v.skipSeparators(1); v[at] != '}'; {
		var key, member Value
		key, at = v.cut(at)
		member, at = v.cut(at)
		for i := 0; i <= best; i++ {
			if key.is(keys[i]) && !member.startsWith('n') {
				found, best = member, i
			}
		}
	}
	return found
}

// Outline returns an object with its long members replaced by true, so that
// looking up the short ones does not cross a file's content each time.
func (v Value) Outline() Value {
	const long = 8 << 10
	if len(v) <= long || !v.IsObject() {
		return v
	}
	outline := Value("{")
	for at := v.skipSeparators(1); v[at] != '}'; {
		var key, member Value
		key, at = v.cut(at)
		if member, at = v.cut(at); len(member) > long {
			member = Value("true")
		}
		if len(outline) > 1 {
			outline = append(outline, ',')
		}
		outline = append(append(append(outline, key...), ':'), member...)
	}
	return append(outline, '}')
}

func (v Value) is(text string) bool {
	if string(v[1:len(v)-1]) == text {
		return true
	}
	return bytes.IndexByte(v, '\\') >= 0 && v.Text() == text
}

// Items yields an array's elements. Any other value that is present stands for an array of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			_ = v != nil && yield(v)
			return
		}
		for at := v.skipSeparators(1); v[at] != ']'; {
			var item Value
			if item, at = v.cut(at); !yield(item) {
				return
			}
		}
	}
}

// cut returns the value that begins at start, and where the next one begins.
func (v Value) cut(start int) (Value, int) {
	var end int
	switch v[start] {
	case '"':
		end, _ = skipString(v, start+1)
	case '{', '[':
		nested := frame{next: start}
		nested.advance(v)
		end = nested.next
	default:
		end = start + bytes.IndexAny(v[start:], ",]} \t\r\n")
	}
	return v[start:end], v.skipSeparators(end)
}

func (v Value) skipSeparators(at int) int {
	for v[at] <= ' ' || v[at] == ',' || v[at] == ':' {
		at++
	}
	return at
}
