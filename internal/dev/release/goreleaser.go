package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// An artifact is a file that GoReleaser made.
type artifact struct{ Path, Type, Goos, Goarch string }

type artifacts []artifact

func (r *release) goReleaser() (artifacts, error) {
	config, err := os.ReadFile("packaging/goreleaser.yaml")
	if err != nil {
		return nil, err
	}
	checkout, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, t := range r.targets {
		ids = append(ids, t.id())
	}
	// Neither can be given by a flag or a template.
	filled := strings.NewReplacer("TARGETS", strings.Join(ids, ", "), "CHECKOUT", strconv.Quote(checkout)).Replace(string(config))
	if err := os.WriteFile(r.staged(".goreleaser.yaml"), []byte(filled), 0o644); err != nil {
		return nil, err
	}
	// In parallel, the programs would be packed in the order in which they were finished.
	cmd := exec.Command("goreleaser", "release", "--snapshot", "--parallelism=1", "--timeout=2h")
	if !slices.ContainsFunc(r.targets, func(t target) bool { return t.system != "windows" }) {
		cmd.Args = append(cmd.Args, "--skip=homebrew")
	}
	cmd.Dir = r.staged()
	cmd.Env = append(os.Environ(), "VERSION="+r.version.given, "SEMVER="+r.version.semver, "SUMMARY="+summary)
	if said, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("goreleaser: %w\n%s", err, said)
	}
	listed, err := os.ReadFile(r.staged("dist", "artifacts.json"))
	if err != nil {
		return nil, err
	}
	var made artifacts
	err = json.Unmarshal(listed, &made)
	for i := range made {
		made[i].Path = r.staged(made[i].Path)
	}
	return made, err
}

func (made artifacts) packages() []string {
	return made.paths(func(a artifact) bool { return a.Type != "Binary" && a.Type != "Metadata" })
}

func (made artifacts) programs(t target) []string {
	return made.paths(func(a artifact) bool { return a.Type == "Binary" && a.Goos == t.system && a.Goarch == t.arch })
}

func (made artifacts) paths(isWanted func(artifact) bool) []string {
	var paths []string
	for _, a := range made {
		if isWanted(a) {
			paths = append(paths, a.Path)
		}
	}
	slices.Sort(paths)
	return paths
}
