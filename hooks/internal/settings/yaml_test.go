package settings

import (
	"cmp"
	"strings"
	"testing"
)

var enabledPlugins = YAMLList{Section: "plugins", Key: "enabled"}

func TestYAMLListKeepsTheRestOfTheFile(t *testing.T) {
	const fresh = "plugins:\n  enabled:\n    - g\n"
	for _, c := range []struct{ before, added, removed string }{ // removed is before, when empty
		{"", fresh, ""},
		{"# mine\nmodel: x # why\n", "# mine\nmodel: x # why\n" + fresh, ""},
		{"---\nmodel: x", "---\nmodel: x\n" + fresh, "---\nmodel: x\n"},
		{"a:\n  plugins:\n    enabled: [g]\nb: |\n  plugins:\n", "a:\n  plugins:\n    enabled: [g]\nb: |\n  plugins:\n" + fresh, ""},
		{"# plugins:\n#   enabled: [g]\n", "# plugins:\n#   enabled: [g]\n" + fresh, ""},
		{"\xef\xbb\xbfplugins:\r\n  x: 1\r\n", "\xef\xbb\xbfplugins:\r\n  enabled:\r\n    - g\r\n  x: 1\r\n", ""},
		{"plugins: {} # none\nz: 1\n", "plugins: # none\n  enabled:\n    - g\nz: 1\n", ""},
		{"plugins: null\nz: 1\n", fresh + "z: 1\n", "z: 1\n"},
		{"plugins:\n    disabled:\n    - g\n", "plugins:\n    enabled:\n      - g\n    disabled:\n    - g\n", ""},
		{"plugins:\n  entries:\n    enabled: true\n", fresh + "  entries:\n    enabled: true\n", ""},
		{"plugins:\n  enabled:\n  - a # one\n\n# two\n  - 'b'\nz: 1\n", "plugins:\n  enabled:\n  - g\n  - a # one\n\n# two\n  - 'b'\nz: 1\n", ""},
		{"\"plugins\":\n  enabled: ~ # none\n", "\"plugins\":\n  enabled: # none\n    - g\n", "\"plugins\":\n  enabled: [] # none\n"},
		{"plugins:\n  enabled: []\n", "plugins:\n  enabled: [g]\n", ""},
		{"plugins:\n  enabled: [a, \"b\"] # [g]\n", "plugins:\n  enabled: [g, a, \"b\"] # [g]\n", ""},
		{"plugins:\n  enabled: [\n    a, # g\n\n    b\n  ]\n", "plugins:\n  enabled: [g, \n    a, # g\n\n    b\n  ]\n", ""},
	} {
		added, err := enabledPlugins.Add([]byte(c.before), "g")
		if err != nil || string(added) != c.added {
			t.Errorf("adding to %q gave %q, %v", c.before, added, err)
			continue
		}
		if again, _ := enabledPlugins.Add(added, "g"); string(again) != c.added {
			t.Errorf("adding again to %q gave %q", added, again)
		}
		if removed, err := enabledPlugins.Remove(added, "g"); err != nil || string(removed) != cmp.Or(c.removed, c.before) {
			t.Errorf("removing from %q gave %q, %v", added, removed, err)
		}
	}
}

func TestYAMLListRemovesWhatOthersRewrote(t *testing.T) {
	for list, want := range map[string]string{
		"\n  - a\n  - g\n  - \"g\"\n": "\n  - a\n",
		"\n  - g # mine\n  - a\n":     "\n  # mine\n  - a\n",
		" [a, 'g', b]\n":              " [a, b]\n",
		" [a, g]\n":                   " [a, ]\n",
		" [\n    a,\n    g,\n  ]\n":   " [\n    a,\n  ]\n",
		" [\n    a\n    , g\n    ]\n": " [\n    a\n    , \n    ]\n",
		"\n  - gg\n  disabled: [g]\n": "\n  - gg\n  disabled: [g]\n",
	} {
		const start = "plugins:\n  enabled:"
		if got, err := enabledPlugins.Remove([]byte(start+list), "g"); err != nil || string(got) != start+want {
			t.Errorf("removing from %q gave %q, %v", list, got, err)
		}
	}
}

func TestYAMLListRefusesWhatItCannotBeSureOf(t *testing.T) {
	for content, want := range map[string]string{
		`{"plugins": {}}`:                  "line 1",
		"--- {a: 1}\n":                     "line 1",
		"plugins:\n  enabled: [#a]\n":      "plugins.enabled is not a plain list",
		"- a\n":                            "line 1",
		"  a: 1\n":                         "line 1",
		"a: 1\n---\nb: 2\n":                "line 2",
		"a: &x {}\n<<: *x\n":               "merge",
		"plugins:\n  <<: *x\n":             "merge",
		"plugins: {enabled: [a]}\n":        "plugins is not a plain block",
		"plugins: *x\n":                    "plugins is not a plain block",
		"plugins:\n- a\n":                  "line 2",
		"plugins:\n  enabled: a\n":         "plugins.enabled is not a plain list",
		"plugins:\n  enabled: &x [a]\n":    "plugins.enabled is not a plain list",
		"plugins:\n  enabled: [a\n":        "plugins.enabled is not a plain list",
		"plugins:\n  enabled: ['a, g, b']": "plugins.enabled is not a plain list",
		"plugins:\n  enabled:\n    a: 1\n": "plugins.enabled is not a plain list",
		"p\x00l\x00":                       "UTF-16",
	} {
		if _, err := enabledPlugins.Add([]byte(content), "g"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzYAMLList(f *testing.F) {
	f.Add("plugins:\n  enabled: [a, # b\n c]\n")
	f.Add("plugins: # a\n  enabled:\n  - b\n")
	f.Fuzz(func(t *testing.T, content string) {
		added, err := enabledPlugins.Add([]byte(content), "g")
		if err != nil {
			return
		}
		if has, err := enabledPlugins.Has(added, "g"); !has {
			t.Fatalf("%q lacks the name: %v", added, err)
		}
		removed, _ := enabledPlugins.Remove(added, "g")
		if has, _ := enabledPlugins.Has(removed, "g"); has {
			t.Fatalf("%q still has the name", removed)
		}
	})
}
