package rego

//go:generate go test -run TestLibraryListsTheHarmlessSignals -generate

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

var generate = flag.Bool("generate", false, "rewrite the generated line of "+libPath)

// The list is written into the file, so that the library stays plain Rego and costs a hook nothing to build.
func TestLibraryListsTheHarmlessSignals(t *testing.T) {
	const mark = " # generated from model.HarmlessSignals"
	want := `{"` + strings.Join(model.HarmlessSignals, `", "`) + `"}` + mark
	list := regexp.MustCompile(`\{.*\}` + mark)
	text := embeddedSource(libPath).Text
	if *generate {
		testenv.Must(t, os.WriteFile(libPath, []byte(list.ReplaceAllLiteralString(text, want)), 0o644))
	} else if got := list.FindString(text); got != want {
		t.Errorf("%s has %q, want %q; run: go generate ./rego", libPath, got, want)
	}
}
