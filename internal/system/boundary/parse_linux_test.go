package boundary

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestHasCommandOption(t *testing.T) {
	for line, want := range map[string]bool{
		"sh -c true":                 true,
		"bash -lc true":              true,
		"bash -c -l true":            true,
		"bash -O extglob -c true":    true,
		"bash --norc -o pipefail -c": true,
		"bash --rcfile x -c true":    true,
		"bash":                       false,
		"bash --norc -i":             false,
		"bash -o noclobber agent.sh": false,
		"bash agent.sh -c":           false,
		"bash -- -c":                 false,
	} {
		if got := hasCommandOption(strings.Fields(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func FuzzReadMessage(f *testing.F) {
	f.Add(message{kindRequest, 1, []string{"/bin/true", "/", "true", "A=\xff", ""}}.encode())
	f.Add(message{kindRequest, 9, []string{"too", "few"}}.encode())
	f.Add(message{kind: kindEnded, value: 9}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := readMessage(bytes.NewReader(data))
		if err != nil {
			return
		}
		if !bytes.HasPrefix(data, m.encode()) {
			t.Errorf("%q was read as %v", data, m)
		}
		if r, err := decodeRequest(m); err == nil && !slices.Equal(slices.Concat([]string{r.program, r.dir}, r.argv, r.env), m.words) {
			t.Errorf("%v became %v", m, r)
		}
	})
}
