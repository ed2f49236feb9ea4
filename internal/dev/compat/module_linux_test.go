package compat

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// A module is the declarations of a Go module, as one system sees them.
type module struct {
	path     string
	files    *token.FileSet
	packages []*types.Package // the public ones, and those of the module that they import
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// loadModule type-checks declarations alone. `apidiff -w` would compile everything, which takes ten times as long.
func loadModule(t *testing.T, dir, system string) module {
	t.Helper()
	list := func(args ...string) string {
		return output(t, dir, []string{"GOOS=" + system, "GOARCH=amd64", "CGO_ENABLED=0"}, "go", append([]string{"list"}, args...)...)
	}
	m := module{path: strings.TrimSpace(list("-m")), files: token.NewFileSet()}
	libraries := strings.Fields(list("-find", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."))
	public := slices.DeleteFunc(libraries, isInternal)
	listing := list(append([]string{"-deps", "-json=ImportPath,Dir,GoFiles,ImportMap"}, public...)...)

	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var listed struct {
			ImportPath, Dir string
			GoFiles         []string
			ImportMap       map[string]string
		}
		testenv.Must(t, decoder.Decode(&listed))
		if listed.ImportPath == "unsafe" {
			continue
		}
		config := types.Config{
			IgnoreFuncBodies: true,
			Sizes:            types.SizesFor("gc", "amd64"),
			Importer: importer(func(path string) (*types.Package, error) {
				return checked[cmp.Or(listed.ImportMap[path], path)], nil // go list puts a package after its imports
			}),
		}
		pkg, err := config.Check(listed.ImportPath, m.files, m.parse(t, listed.Dir, listed.GoFiles), nil)
		testenv.Must(t, err)
		checked[pkg.Path()] = pkg
		if strings.HasPrefix(pkg.Path(), m.path) {
			m.packages = append(m.packages, pkg)
		}
	}
	return m
}

func (m module) parse(t *testing.T, dir string, names []string) []*ast.File {
	t.Helper()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(m.files, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		testenv.Must(t, err)
		files = append(files, file)
	}
	return files
}

// export writes the file that `apidiff -m -w` would, and returns its path.
func (m module) export(t *testing.T) string {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	entry, err := archive.Create("module")
	testenv.Must(t, err)
	_, err = entry.Write([]byte(m.path))
	testenv.Must(t, err)
	for _, pkg := range m.packages {
		entry, err := archive.Create(pkg.Path() + ".x")
		testenv.Must(t, err)
		testenv.Must(t, gcexportdata.Write(entry, m.files, pkg))
	}
	testenv.Must(t, archive.Close())
	path := filepath.Join(t.TempDir(), "api.zip")
	testenv.Must(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}
