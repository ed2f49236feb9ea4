package jq_test

import (
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

var files = map[string]string{
	"one":  `{"pid": 42, "name": "a<b", "env": {"my-port": "3000"}, "off": false}`,
	"list": `[{"name": "api", "pid": 9, "up": true}, {"name": "web", "pid": 7}]`,
	"many": "{\"pid\": 1}\n{\"pid\": 2}\n",
}

func TestKnownInput(t *testing.T) { toolcheck.Table(t, "testdata/known.txt", files, "jq") }

func TestUnknownInput(t *testing.T) { toolcheck.ModelTable(t, "testdata/unknown.txt", topology.Linux) }

func FuzzFilter(f *testing.F) {
	f.Add(`.[] | select(.name == "a\(.pid)" or .up) | {pid, x: [.a?, 1]}`, files["list"])
	f.Add(`del(.env["my-port"]) | .a[0].b += 1 | if .off then 1 else to_entries end`, files["one"])
	f.Fuzz(func(t *testing.T, filter, input string) { toolcheck.Survives(t, input, "jq", "--", filter) })
}
