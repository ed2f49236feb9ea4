package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A file is one member of an archive.
type file struct {
	name    string // with slashes
	mode    fs.FileMode
	content []byte
}

func (r *release) run(env []string, argv ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.source, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", argv[0], argv[1], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// buildEnv overrides the builder's own settings that would change the programs.
func buildEnv(system, arch string) []string {
	return []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off", "GOFLAGS=-mod=readonly"}
}

func (r *release) compile(dir, system, arch string) error {
	_, err := r.run(buildEnv(system, arch), "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X main.version="+r.version, "-o", dir+string(filepath.Separator), "./cmd/...")
	return err
}

func (r *release) programs(system, arch string) ([]file, error) {
	dir, err := os.MkdirTemp("", "guardctl-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := r.compile(dir, system, arch); err != nil {
		return nil, err
	}
	return readFiles(dir, 0o755, "*")
}

// commonFiles are the documents and shell completions, which are the same for every target.
func (r *release) commonFiles() ([]file, error) {
	files, err := readFiles(r.source, 0o644, "LICENSE", "README.md", "DESIGN.md", "docs/*.md")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "guardctl-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := r.compile(dir, runtime.GOOS, runtime.GOARCH); err != nil {
		return nil, err
	}
	for _, c := range [][2]string{{"bash", "guardctl.bash"}, {"zsh", "_guardctl"}, {"fish", "guardctl.fish"}, {"powershell", "guardctl.ps1"}} {
		script, err := r.run(nil, filepath.Join(dir, "guardctl"), "completion", c[0])
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + c[1], 0o644, script})
	}
	return files, nil
}

// notices gathers the licences of what is linked in, which their terms ask a binary to carry.
func (r *release) notices(system, arch string) (file, error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{end}}`
	listed, err := r.run(buildEnv(system, arch), "go", "list", "-deps", "-f", format, "./cmd/...")
	if err != nil {
		return file{}, err
	}
	root, err := r.run(nil, "go", "env", "GOROOT")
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
		licences, err := readFiles(dir, 0, "[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*", "COPYING*", "NOTICE*")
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
	return file{"THIRD_PARTY_LICENSES", 0o644, text}, nil
}

func readFiles(dir string, mode fs.FileMode, patterns ...string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, mode, content})
		}
	}
	return files, nil
}
