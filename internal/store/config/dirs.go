package config

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	exposed "github.com/guardctl/guardctl/internal/config"
)

const appName = "guardctl"

// Scope says whose configuration a directory holds.
type Scope = exposed.Scope

// The scopes.
const (
	Machine Scope = "machine"
	User    Scope = "user"
)

// A Dir may hold config.toml, policy/*.rego and a pulled bundle. It need not exist.
type Dir struct {
	Scope Scope
	Path  string
}

// File is the path of the directory's config.toml.
func (d Dir) File() string { return filepath.Join(d.Path, "config.toml") }

// PolicyDir is the path of the directory's added policy.
func (d Dir) PolicyDir() string { return filepath.Join(d.Path, "policy") }

// Dirs lists the directories that configure guardctl, the machine-wide one first.
// No variable moves that one, and XDG_CONFIG_HOME adds a directory without hiding the usual one.
func Dirs() []Dir {
	dirs := []Dir{{Machine, machineDir()}}
	for _, path := range userDirs(runtime.GOOS, os.Getenv) {
		dirs = append(dirs, Dir{User, path})
	}
	return dirs
}

// StateDir is where the log lives.
func StateDir() (string, error) {
	if dir := stateDir(runtime.GOOS, os.Getenv); dir != "" {
		return dir, nil
	}
	return "", errors.New("there is no home directory; set XDG_STATE_HOME to an absolute path")
}

func userDirs(goos string, getenv func(string) string) []string {
	dirs := []string{under(getenv("XDG_CONFIG_HOME"))}
	switch goos {
	case "windows":
		dirs = append(dirs, under(getenv("APPDATA")))
	case "darwin":
		dirs = append(dirs, under(getenv("HOME"), "Library", "Application Support"), under(getenv("HOME"), ".config"))
	default:
		dirs = append(dirs, under(getenv("HOME"), ".config"))
	}
	var unique []string
	for _, dir := range dirs {
		if dir != "" && !slices.Contains(unique, dir) {
			unique = append(unique, dir)
		}
	}
	return unique
}

func stateDir(goos string, getenv func(string) string) string {
	if dir := under(getenv("XDG_STATE_HOME")); dir != "" {
		return dir
	}
	switch goos {
	case "windows":
		return under(getenv("LOCALAPPDATA"))
	case "darwin":
		return under(getenv("HOME"), "Library", "Logs")
	default:
		return under(getenv("HOME"), ".local", "state")
	}
}

// under gives guardctl's directory below base, or "" if base is relative: that would lead into the repository.
func under(base string, elem ...string) string {
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, filepath.Join(elem...), appName)
}
