//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestAnEventsLineBlocksNothing(t *testing.T) {
	programs := map[string]string{
		"works":   "#!/bin/sh\ncase $(cat) in *hello*) echo \"$*\" ;; esac\n",
		"refuses": "#!/bin/sh\necho 'unknown option' >&2; exit 2\n",
		"damaged": "\x7fELF",
	}
	for _, tr := range transports {
		if tr.name == "here-string" || tr.name == "zsh" { // "file" and "here-document" cover them
			continue
		}
		t.Run(tr.name, func(t *testing.T) {
			t.Parallel()
			_, _, absent := places(t)
			dirs := map[string]string{"gone": "/no/such"}
			for name, text := range programs {
				dirs[name] = filepath.Join(t.TempDir(), "it's $HOME")
				testenv.Must(t, os.Mkdir(dirs[name], 0o755))
				testenv.Must(t, os.WriteFile(filepath.Join(dirs[name], "guardctl"), []byte(text), 0o755))
			}
			command := Command{Runtime: "grok", Occasion: Start, AnyShell: tr.name != "sh"}
			for _, c := range []struct{ installed, onPath, want string }{
				{"works", "refuses", "hook grok --start --watch"},
				{"gone", "works", "hook grok --start --watch"},
				{"refuses", "works", ""},
				{"damaged", "gone", ""},
				{"gone", "gone", ""},
			} {
				line := command.Line(Front{Program: filepath.Join(dirs[c.installed], "guardctl"), Watch: true})
				status, stdout, _ := tr.run(t, line, dirs[c.onPath]+":"+absent.path, "hello; kill 7")
				if status != 0 || stdout != c.want {
					t.Errorf("%+v: status %d, %q", c, status, stdout)
				}
			}
		})
	}
}

func TestEachOccasionKnowsItsOwnLines(t *testing.T) {
	occasions := []Occasion{ToolCall, Start, Notes}
	front := Front{Program: "/bin/guardhook", KillWords: killWords, Watch: true}
	for _, form := range []Command{{}, {PowerShell: true}, {AnyShell: true}} {
		form.Runtime = "crush"
		for _, written := range occasions {
			form.Occasion = written
			line := form.Line(front)
			if Watches([]string{line}) != (written != Notes) || strings.Contains(line, "guardctl hook crush --watch") {
				t.Errorf("the option for the watcher is misplaced: %s", line)
			}
			for _, form.Occasion = range occasions {
				if want := form.Occasion == written; form.Owns(line) != want || form.Works(line) != want {
					t.Errorf("for %q, Owns is %v and Works %v: %s", form.Occasion, form.Owns(line), form.Works(line), line)
				}
			}
		}
	}
}
