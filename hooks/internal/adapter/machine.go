package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/guardctl/guardctl/internal/model"
)

// Scope says for whom a hook is installed.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Managed Scope = "managed" // machine-wide, and out of an unprivileged agent's reach
)

// Scopes lists the scopes.
var Scopes = []Scope{User, Project, Managed}

// A Machine is where settings are looked for.
type Machine struct {
	OS      string
	Home    string
	Project string
	Getenv  func(string) string

	// Root is put before machine-wide paths. Only tests set it.
	Root string
}

// Here describes this machine, for a project in dir.
func Here(dir string) Machine {
	home, _ := os.UserHomeDir()
	return Machine{OS: runtime.GOOS, Home: home, Project: dir, Getenv: os.Getenv}
}

// machineOf finds directories as a program would, by its own variables.
func machineOf(program model.Invocation) Machine {
	return Machine{Home: cmp.Or(program.Getenv("HOME"), program.Getenv("USERPROFILE")), Getenv: program.Getenv}
}

// dir is the directory that a variable names, or else one in the home directory.
func (m Machine) dir(variable string, inHome ...string) string {
	return cmp.Or(m.Getenv(variable), filepath.Join(m.Home, filepath.Join(inHome...)))
}

func (m Machine) inProject(path ...string) string {
	return filepath.Join(m.Project, filepath.Join(path...))
}

// systemDirs are a runtime's machine-wide directories. That for Windows is under ProgramData.
type systemDirs struct{ linux, darwin, windows string }

const applicationSupport = "/Library/Application Support/"

func (m Machine) system(dirs systemDirs, file ...string) string {
	dir := dirs.linux
	switch m.OS {
	case "darwin":
		dir = dirs.darwin
	case "windows":
		dir = filepath.Join(cmp.Or(m.Getenv("ProgramData"), `C:\ProgramData`), dirs.windows)
	}
	return filepath.Join(m.Root, dir, filepath.Join(file...))
}

func (m Machine) isWindows() bool { return m.OS == "windows" }
