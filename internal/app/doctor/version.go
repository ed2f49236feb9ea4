package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

const maxMetadataBytes = 1 << 20

// series names the releases that count as one major version.
//
// All of 0.x is one: these runtimes raise the minor number every few days, with no change to their hooks.
// So are all versions that begin with a year, since New Year's Day changes nothing either.
func series(version string) string {
	major, _, _ := strings.Cut(version, ".")
	if year, _ := strconv.Atoi(major); 2000 <= year && year < 2100 {
		return "dated"
	}
	return major
}

// findVersion returns the version of the command on PATH, or nothing. It starts the command only as a last resort.
func findVersion(ctx context.Context, command string) string {
	path, err := exec.LookPath(command)
	if err != nil {
		return ""
	}
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	for _, read := range []func(string) string{npmVersion, pythonVersion, versionInName} {
		if version := read(file); version != "" {
			return version
		}
	}
	if unsafeForRoot(path) != nil {
		return ""
	}
	return askVersion(ctx, path)
}

// versionIn returns the first version number in a text.
func versionIn(text string) string { return regexp.MustCompile(`\d+(\.\d+)+`).FindString(text) }

// versionInName is for installers that name the program itself by its version, as Claude Code's does.
func versionInName(file string) string {
	if name := filepath.Base(file); versionIn(name) == name {
		return name
	}
	return ""
}

// npmVersion reads the manifest of the installed package that a file belongs to.
func npmVersion(file string) string {
	const modules = "/node_modules/"
	file = filepath.ToSlash(file)
	at := strings.LastIndex(file, modules)
	if at < 0 {
		return ""
	}
	parts := strings.Split(file[at+len(modules):], "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	data, _ := regularfile.Read(file[:at]+modules+name+"/package.json", maxMetadataBytes)
	var manifest struct{ Version string }
	_ = json.Unmarshal(data, &manifest)
	return versionIn(manifest.Version)
}

// pythonVersion finds, in the environment that a script belongs to, the distribution that declares it.
func pythonVersion(script string) string {
	prefix := os.DirFS(filepath.Dir(filepath.Dir(script)))
	command := strings.TrimSuffix(filepath.Base(script), ".exe")
	var found []string
	for _, packages := range []string{"lib/python3*/*-packages", "Lib/site-packages"} {
		lists, _ := fs.Glob(prefix, packages+"/*.dist-info/entry_points.txt")
		for _, list := range lists {
			if data, _ := fs.ReadFile(prefix, list); declaresScript(string(data), command) {
				_, version, _ := strings.Cut(filepath.Base(filepath.Dir(list)), "-")
				found = append(found, versionIn(version))
			}
		}
	}
	if len(slices.Compact(found)) != 1 { // several Pythons may share a prefix
		return ""
	}
	return found[0]
}

func declaresScript(entryPoints, command string) bool {
	_, scripts, _ := strings.Cut(entryPoints, "[console_scripts]")
	scripts, _, _ = strings.Cut(scripts, "\n[")
	for line := range strings.Lines(scripts) {
		if name, _, _ := strings.Cut(line, "="); strings.TrimSpace(name) == command {
			return true
		}
	}
	return false
}

// askVersion runs the program with an empty home directory, where it finds no plugins or credentials and leaves nothing.
// Only if it fails there, as a version manager's shim does, does it get the user's.
func askVersion(ctx context.Context, program string) string {
	scratch, err := makeScratch()
	if err != nil {
		return ""
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()

	cmd := versionCommand(ctx, program, scratch)
	cmd.Env = append(without(cmd.Env, "XDG_"), "HOME="+scratch, "USERPROFILE="+scratch, "XDG_STATE_HOME="+scratch)
	output, err := cmd.Output()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		output, err = versionCommand(ctx, program, scratch).Output()
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return ""
	}
	return versionIn(string(output))
}

func versionCommand(ctx context.Context, program, scratch string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, "--version")
	confine(cmd, scratch)
	detach(cmd)
	return cmd
}
