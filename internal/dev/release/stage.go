package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/system/kernel"
)

// A file is one member of a package.
type file struct {
	name    string // with slashes
	content []byte
}

func (r *release) staged(names ...string) string {
	return filepath.Join(r.work, "stage", filepath.Join(names...))
}

// stage gathers all that GoReleaser packs, but for the programs.
func (r *release) stage() error {
	makers := []func() ([]file, error){checkoutFiles, r.completions, packagedUnit, r.npmPackage, r.pluginManifests}
	for _, t := range r.targets {
		makers = append(makers, func() ([]file, error) { return r.targetFiles(t) })
	}
	for _, makeFiles := range makers {
		files, err := makeFiles()
		if err != nil {
			return err
		}
		for _, f := range files {
			if err := os.MkdirAll(r.staged(path.Dir(f.name)), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(r.staged(f.name), f.content, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkoutFiles() ([]file, error) {
	return readFiles(".", "LICENSE", "README.md", "DESIGN.md", "docs/*.md", "packaging/*/*")
}

func (r *release) targetFiles(t target) ([]file, error) {
	licences, err := notices(t)
	if err != nil {
		return nil, err
	}
	hooks, err := pluginHooks(t)
	return within(t.id(), licences, hooks, r.npmProgramsManifest(t)), err
}

func (r *release) completions() ([]file, error) {
	guardctl := filepath.Join(r.work, "guardctl.exe") // any system can run it under that name
	if _, err := run(nil, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", guardctl, "./cmd/guardctl"); err != nil {
		return nil, err
	}
	var files []file
	for shell, name := range map[string]string{"bash": "guardctl.bash", "zsh": "_guardctl", "fish": "guardctl.fish", "powershell": "guardctl.ps1"} {
		script, err := run(nil, guardctl, "completion", shell)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, script})
	}
	return within("completions", files...), nil
}

// packagedUnit is the unit that `install --kernel` writes, with the package's program in it.
func packagedUnit() ([]file, error) {
	unit, err := os.ReadFile("internal/system/kernel/service/guardctl.service")
	unit = bytes.ReplaceAll(unit, []byte(kernel.CopiedProgram), []byte(kernel.PackagedProgram))
	return []file{{"guardctl.service", unit}}, err
}

const noticesName = "THIRD_PARTY_LICENSES"

// notices gathers the licences of what is linked in, which their terms ask a binary to carry.
func notices(t target) (file, error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{end}}`
	env := []string{"GOOS=" + t.system, "GOARCH=" + t.arch, "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-mod=readonly"}
	listed, err := run(env, "go", "list", "-deps", "-f", format, "./cmd/...")
	if err != nil {
		return file{}, err
	}
	root, err := run(nil, "go", "env", "GOROOT")
	if err != nil {
		return file{}, err
	}
	modules := strings.Split(string(listed)+"Go\t"+strings.TrimSpace(string(root)), "\n")
	slices.Sort(modules)
	var text []byte
	for _, module := range slices.Compact(modules) {
		name, dir, ok := strings.Cut(module, "\t")
		if !ok {
			continue
		}
		licences, err := readFiles(dir, "[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*", "COPYING*", "NOTICE*")
		if err != nil {
			return file{}, err
		}
		if len(licences) == 0 {
			fmt.Fprintf(os.Stderr, "release: warning: %s has no licence file in %s\n", name, dir)
		}
		for _, licence := range licences {
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", name, licence.name, licence.content)
		}
	}
	return file{noticesName, text}, nil
}

func readFiles(dir string, patterns ...string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, content})
		}
	}
	return files, nil
}

func within(dir string, files ...file) []file {
	moved := make([]file, len(files))
	for i, f := range files {
		moved[i] = file{path.Join(dir, f.name), f.content}
	}
	return moved
}

type object = map[string]any

func jsonFile(name string, value object) file {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it holds only text, lists and objects
	return file{name, content.Bytes()}
}
