package settings

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/payload"
)

func isOurs(v payload.Value) bool { return v.Text() == "ours" }

func put(t *testing.T, content string) (string, error) {
	t.Helper()
	doc, err := ParseJSON([]byte(content))
	if err != nil {
		return "", err
	}
	err = doc.Put([]string{"a", "list"}, "ours", isOurs)
	return string(doc.Bytes()), err
}

func take(t *testing.T, content string) string {
	t.Helper()
	doc, err := ParseJSON([]byte(content))
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	doc.Remove([]string{"a", "list", Each}, isOurs)
	return string(doc.Bytes())
}

func TestJSONKeepsTheFilesStyle(t *testing.T) {
	for _, c := range [][2]string{
		{`{"z":1}`, `{"z":1,"a":{"list":["ours"]}}`},
		{"{\n\t\"z\": 1\n}", "{\n\t\"z\": 1,\n\t\"a\": {\n\t\t\"list\": [\n\t\t\t\"ours\"\n\t\t]\n\t}\n}"},
		{"\ufeff{\r\n \"a\": {\r\n  \"list\": [\r\n   1,\r\n  ],\r\n },\r\n}\r\n", "\ufeff{\r\n \"a\": {\r\n  \"list\": [\r\n   1,\r\n   \"ours\",\r\n  ],\r\n },\r\n}\r\n"},
		{"{\n \"a\": {\n  \"list\": [\n   1 // one\n  ]\n }\n} // end", "{\n \"a\": {\n  \"list\": [\n   1, // one\n   \"ours\"\n  ]\n }\n} // end"},
		{`{"a":1,"a":{"list":[2]}}`, `{"a":1,"a":{"list":[2,"ours"]}}`},
	} {
		got, err := put(t, c[0])
		if got != c[1] || err != nil {
			t.Errorf("adding to %q\n got %q (%v)\nwant %q", c[0], got, err, c[1])
		}
		if back := take(t, got); back != c[0] {
			t.Errorf("removing from %q\n got %q\nwant %q", got, back, c[0])
		}
	}
}

func TestRemovalKeepsCommentsAndLaterEntries(t *testing.T) {
	got := take(t, "{\"a\":{\"list\":[\n 1, // one\n \"ours\",\n 2\n]}}")
	if want := "{\"a\":{\"list\":[\n 1, // one\n 2\n]}}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONThatCannotBeUnderstood(t *testing.T) {
	for content, cause := range map[string]string{
		"{\n\"a\" 1}":              "line 2",
		"[]":                       "not a JSON object",
		`{"a":[]}`:                 `"a" is not an object`,
		`{"a":{"list":{}}}`:        `"a.list" is not an array`,
		"\xff\xfe{\x00}\x00":       "UTF-16",
		strings.Repeat("[", 1<<20): "more than",
	} {
		if _, err := put(t, content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30q: got %v, want an error with %q", content, err, cause)
		}
	}
}

func TestQuirks(t *testing.T) {
	for content, want := range map[string]Quirks{
		`{"a":"// no"}`: 0, "\ufeff{}": ByteOrderMark, `{"a":[/**/]}`: Comments, `{"a":[1,]}`: TrailingCommas, "// c\n{\"a\":1,}": Comments | TrailingCommas,
	} {
		if doc, _ := ParseJSON([]byte(content)); doc.Quirks() != want {
			t.Errorf("%q has %q, want %q", content, doc.Quirks(), want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{"", "// c", `{"a":null}`, "{ // c\n}", `{"a":{"list":[1 /*x*/ , /*y*/ ]},}`, "{\"z\":1 // c\r\n}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		added, err := put(t, content)
		if err != nil || strings.Contains(content, "ours") || strings.Contains(content, `\u`) {
			return
		}
		if again, err := put(t, added); err != nil || again != added {
			t.Fatalf("adding twice: %q then %q (%v)", added, again, err)
		}
		removed := take(t, added)
		if ReadJSON([]byte(removed)) == nil || strings.Contains(removed, "ours") || strings.Count(removed, "/") != strings.Count(content, "/") {
			t.Fatalf("%q became %q", content, removed)
		}
	})
}

func editTOML(content string, change func(*TOML)) (string, error) {
	doc, err := ParseTOML([]byte(content), "tag")
	if err != nil {
		return "", err
	}
	change(doc)
	edited, err := doc.Bytes()
	return string(edited), err
}

func setKey(doc *TOML) { doc.Set(`[t."x y"]`, "key", "true") }

func TestTOML(t *testing.T) {
	for _, c := range [][2]string{
		{"", "[t.\"x y\"] # tag\nkey = true # tag\n"},
		{"a = 1 # mine\r\n", "a = 1 # mine\r\n\r\n[t.\"x y\"] # tag\r\nkey = true # tag\r\n"},
		{"[ t.'x y' ]\nb = 2\n", "[ t.'x y' ]\nkey = true # tag\nb = 2\n"},
	} {
		got, err := editTOML(c[0], setKey)
		if got != c[1] || err != nil {
			t.Errorf("adding to %q\n got %q (%v)\nwant %q", c[0], got, err, c[1])
		}
		if back, _ := editTOML(got, (*TOML).Remove); back != c[0] {
			t.Errorf("removing from %q gave %q", got, back)
		}
	}
	if got, _ := editTOML("[t] # tag\nkey = 1 # tag\ntheirs = 2\n", (*TOML).Remove); got != "[t]\ntheirs = 2\n" {
		t.Errorf("a header with others' settings under it: %q", got)
	}
	for content, cause := range map[string]string{"a = 1\nb =": "line 2", "t = {}": "[headers]"} {
		if _, err := editTOML(content, setKey); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error with %q", content, err, cause)
		}
	}
}

func FuzzTOML(f *testing.F) {
	for _, seed := range []string{"a = 1", "[t]\n", "s = '''\n[t.\"x y\"]\n'''\n", "a = [\n[1]\n]\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		added, err := editTOML(content, setKey)
		if err != nil || strings.Contains(content, "tag") || strings.Contains(content, "key") {
			return
		}
		removed, err := editTOML(added, (*TOML).Remove)
		if err != nil || string(ReadTOML([]byte(removed))) != string(ReadTOML([]byte(content))) {
			t.Fatalf("%q became %q (%v)", content, removed, err)
		}
	})
}

func TestSaveKeepsModeAndSymlink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs POSIX modes and symlinks")
	}
	dir := t.TempDir()
	real, link := filepath.Join(dir, "real"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(real, []byte("old"), 0o640), os.Chmod(real, 0o640), os.Symlink("real", link)); err != nil {
		t.Fatal(err)
	}
	file, err := Load(link)
	if err := errors.Join(err, file.Save([]byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(real)
	info, _ := os.Stat(real)
	if target, _ := os.Readlink(link); string(content) != "new" || info.Mode() != 0o640 || target != "real" {
		t.Errorf("content %q, mode %v, link to %q", content, info.Mode(), target)
	}
}

func TestConcurrentEditIsNoticed(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.json")
	for _, theirs := range []string{"made meanwhile", "changed meanwhile"} {
		file, err := Load(path)
		if err := errors.Join(err, os.WriteFile(path, []byte(theirs), 0o600)); err != nil {
			t.Fatal(err)
		}
		if saved, deleted := file.Save([]byte("ours"), 0o600), file.Delete(); !errors.Is(saved, ErrChanged) || !errors.Is(deleted, ErrChanged) {
			t.Errorf("%s: Save gave %v and Delete %v", theirs, saved, deleted)
		}
		content, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); string(content) != theirs || len(files) != 1 {
			t.Errorf("%s: left %q in %v", theirs, content, files)
		}
	}
}
