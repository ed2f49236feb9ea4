package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestRecover(t *testing.T) {
	const short, long = `{"a":1}`, `{"hook":2,"a":1}`
	for _, c := range []struct{ name, before, after, found, want string }{
		{"not begun", short, long, short, short},
		{"partly grown", short, long, short + "\n\n", short},
		{"torn", short, long, `{"ho:1}` + "\n\n\n\n\n\n\n\n\n", short},
		{"torn while shrinking", long, short, `{"a"ok":2,"a":1}`, long},
		{"not truncated", long, short, short + "\n\n\n\n\n\n\n\n\n", long},
		{"finished", short, long, long, long},
		{"edited since", short, long, `{"b":1234}`, `{"b":1234}`},
		{"emptied since", short, long, "", ""},
	} {
		path := filepath.Join(t.TempDir(), "settings.json")
		journalPath := path + ".journal"
		testenv.Must(t, os.WriteFile(path, []byte(c.found), 0o600))
		testenv.Must(t, os.WriteFile(journalPath, Marshal(journal{[]byte(c.before), []byte(c.after)}), 0o600))
		file, err := Load(path)
		testenv.Must(t, err)
		testenv.Must(t, file.Recover(journalPath))
		if got, _ := os.ReadFile(path); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if _, err := os.Stat(journalPath); err == nil {
			t.Errorf("%s: the journal is still there", c.name)
		}
	}
}
