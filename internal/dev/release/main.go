// Release builds the packages of a release, and their checksums. .ci/dist.sh runs it, with GoReleaser on PATH.
// GoReleaser compiles and packs. This program writes the files that go in with the programs, and the wheels.
//
// The same source, version, targets and Go release give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const summary = "Keeps an AI agent's commands from ending the runtime that runs them"

func main() {
	named := flag.String("version", "", "the version to stamp (default: what git describe says)")
	out := flag.String("out", "dist", "the `directory` for the packages")
	flag.Parse()
	r, err := newRelease(*named, flag.Args())
	if err == nil {
		err = r.build(*out)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// A release is built from the checkout that is the working directory.
type release struct {
	version version
	targets []target
	work    string // a temporary directory
}

func newRelease(named string, targetNames []string) (*release, error) {
	targets, err := findTargets(targetNames)
	if err != nil {
		return nil, err
	}
	if named == "" {
		named = describe()
	}
	version, err := parseVersion(named)
	return &release{version: version, targets: targets}, err
}

func (r *release) build(out string) error {
	var err error
	r.work, err = os.MkdirTemp("", "guardctl-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(r.work)
	if err := r.stage(); err != nil {
		return err
	}
	made, err := r.goReleaser()
	if err != nil {
		return err
	}
	packages := made.packages()
	for _, t := range r.targets {
		wheel, err := r.wheel(t, made.programs(t))
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		packages = append(packages, wheel)
	}
	return deliver(packages, out)
}

// deliver puts the packages in the place of an earlier build's, so that a pattern such as *.whl finds one version.
func deliver(packages []string, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	list := filepath.Join(out, "SHA256SUMS")
	earlier, _ := os.ReadFile(list)
	for line := range strings.Lines(string(earlier)) {
		if _, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			_ = os.Remove(filepath.Join(out, filepath.Base(name)))
		}
	}
	slices.SortFunc(packages, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	var checksums []byte
	for _, path := range packages {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name := filepath.Base(path)
		if err := os.WriteFile(filepath.Join(out, name), content, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(list, checksums, 0o644)
}

func run(env []string, argv ...string) ([]byte, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s %s: %w\n%s", argv[0], argv[1], err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
