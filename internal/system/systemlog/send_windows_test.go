package systemlog

import (
	"strings"
	"testing"
)

// Wine takes an event and stores none, so this shows only that the calls are well formed.
func TestTheEventLogTakesALine(t *testing.T) {
	if err := Check(); err != nil {
		t.Fatal(err)
	}
	if err := report(Info, []byte("a test of guardctl"+strings.Repeat(".", MaxBytes-18))); err != nil {
		t.Error(err)
	}
}
