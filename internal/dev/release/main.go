// Release builds the archives of a release, and their checksums. Run it at the top of a checkout:
//
//	go run ./internal/dev/release [-version v1.2.3] [-out dist] [OS/ARCH...]
//
// The same source, version and Go release give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var allTargets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

func main() {
	r := release{source: "."}
	flag.StringVar(&r.version, "version", "", "the version to stamp (default: what git describe says)")
	flag.StringVar(&r.out, "out", "dist", "the `directory` for the archives")
	flag.Parse()
	if r.targets = flag.Args(); len(r.targets) == 0 {
		r.targets = allTargets
	}
	if err := r.build(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

type release struct {
	source, out string
	version     string
	targets     []string
}

func (r *release) build() error {
	if err := r.check(); err != nil {
		return err
	}
	common, err := r.commonFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range r.targets {
		name, archive, err := r.archive(target, common)
		if err == nil {
			err = os.WriteFile(filepath.Join(r.out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(r.out, name))
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), checksums, 0o644)
}

func (r *release) check() error {
	if _, err := os.Stat(filepath.Join(r.source, "cmd", "guardctl")); err != nil {
		return errors.New("this is not the top of a guardctl checkout")
	}
	for _, target := range r.targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("unknown target %q; the targets are %s", target, strings.Join(allTargets, ", "))
		}
	}
	if r.version == "" {
		described, err := r.run(nil, "git", "describe", "--tags", "--always", "--dirty")
		if err != nil {
			return fmt.Errorf("%w\ngive the version with -version", err)
		}
		r.version = strings.TrimSpace(string(described))
	}
	if !regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`).MatchString(r.version) {
		return fmt.Errorf("%q cannot be a version; give one like v1.2.3", r.version)
	}
	return nil
}

// archive returns one target's archive, which unpacks into a directory of the same name.
func (r *release) archive(target string, common []file) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(target, "/")
	programs, err := r.programs(system, arch)
	if err != nil {
		return "", nil, err
	}
	notices, err := r.notices(system, arch)
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("guardctl_%s_%s_%s", r.version, system, arch)
	files := slices.Concat(programs, common, []file{notices})
	if system == "windows" {
		archive, err = packZip(name, files)
		return name + ".zip", archive, err
	}
	archive, err = packTar(name, files)
	return name + ".tar.gz", archive, err
}
