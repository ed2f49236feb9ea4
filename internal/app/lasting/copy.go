package lasting

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Mark is in every hook that calls a copy, however the rest of its path is quoted.
const Mark = placeName + "/guard"

const (
	placeName = "guardctl/programs"

	// madeName is a file that names the outermost directory that was made for the copy.
	madeName = ".made"

	// A draft, or on Windows a replaced program that still runs, is named so.
	debrisPattern = ".draft-*"
)

// A Place is the directory that holds a copy of the programs.
type Place string

// UserPlace is for the hooks of this user and of their projects.
func UserPlace() (Place, error) {
	base := os.Getenv("XDG_DATA_HOME")
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows":
		base = os.Getenv("LOCALAPPDATA")
	default:
		base = filepath.Join(os.Getenv("HOME"), ".local", "share")
	}
	if !filepath.IsAbs(base) {
		return "", errors.New("there is no home directory; set XDG_DATA_HOME to an absolute path")
	}
	return Place(filepath.Join(base, placeName)), nil
}

// MachinePlace is for managed hooks. It is not under /usr/local, which Homebrew gives to a user.
func MachinePlace() Place {
	if runtime.GOOS == "windows" {
		return Place(filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), `C:\Program Files`), placeName))
	}
	return Place("/opt/" + placeName)
}

// A Copy is one program's way to a place.
type Copy struct{ From, To string }

// Copies lists the guardctl given, and then the guardhook beside it, if there is one.
func (p Place) Copies(guardctl string) []Copy {
	copies := []Copy{{guardctl, p.program("guardctl")}}
	if dir := filepath.Dir(guardctl); has(dir, fileName("guardhook")) {
		copies = append(copies, Copy{filepath.Join(dir, fileName("guardhook")), p.program("guardhook")})
	}
	return copies
}

func (p Place) program(name string) string { return filepath.Join(string(p), fileName(name)) }

func fileName(program string) string {
	if runtime.GOOS == "windows" {
		return program + ".exe"
	}
	return program
}

// IsDone reports whether the copy is there, whole and current.
func (c Copy) IsDone() bool {
	there, err := os.ReadFile(c.To)
	if err != nil {
		return false
	}
	info, err := os.Lstat(c.To)
	if err != nil || !info.Mode().IsRegular() || runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
		return false
	}
	wanted, err := os.ReadFile(c.From)
	return err == nil && bytes.Equal(there, wanted)
}

// Do makes the copy in one step, also while the one before it runs.
func (c Copy) Do() error {
	content, err := os.ReadFile(c.From)
	if err != nil {
		return err
	}
	place := Place(filepath.Dir(c.To))
	if err := place.make(); err != nil {
		return err
	}
	place.sweep()
	draft, err := os.CreateTemp(string(place), debrisPattern)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(0o755), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	err = os.Rename(draft.Name(), c.To)
	if err == nil || runtime.GOOS != "windows" {
		return err
	}
	return replaceRunning(c.To, draft.Name())
}

// replaceRunning is for Windows, where a program that runs cannot be replaced but can be renamed.
func replaceRunning(program, draft string) error {
	aside := draft + ".old"
	if err := os.Rename(program, aside); err != nil {
		return err
	}
	if err := os.Rename(draft, program); err != nil {
		return errors.Join(err, os.Rename(aside, program))
	}
	return nil
}

func (p Place) make() error {
	var missing []string // the outermost first
	for dir := string(p); !has(dir, "") && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append([]string{dir}, missing...)
	}
	if len(missing) == 0 {
		return nil
	}
	if err := os.MkdirAll(string(p), 0o755); err != nil {
		return err
	}
	for _, dir := range missing {
		if err := os.Chmod(dir, 0o755); err != nil { // whatever the umask: every user runs a managed hook
			return err
		}
	}
	return os.WriteFile(filepath.Join(string(p), madeName), []byte(missing[0]), 0o644)
}

// sweep removes what a killed installation left. A young draft may be that of one under way.
func (p Place) sweep() {
	for _, path := range p.debris() {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > 10*time.Minute {
			_ = os.Remove(path)
		}
	}
}

func (p Place) debris() []string {
	names, _ := fs.Glob(os.DirFS(string(p)), debrisPattern)
	for i, name := range names {
		names[i] = filepath.Join(string(p), name)
	}
	return names
}

// Programs lists the copies that are there.
func (p Place) Programs() []string {
	var programs []string
	for _, name := range []string{"guardhook", "guardctl"} { // the first needs the second
		if has(string(p), fileName(name)) {
			programs = append(programs, p.program(name))
		}
	}
	return programs
}

// Remove deletes the copies, and those directories made for them that are then empty.
func (p Place) Remove() error {
	for _, path := range append(p.Programs(), p.debris()...) {
		if err := os.Remove(path); err != nil {
			return fmt.Errorf("no hook calls the copy any more, but it cannot be removed: %w", err)
		}
	}
	record := filepath.Join(string(p), madeName)
	outermost, _ := os.ReadFile(record)
	_ = os.Remove(record)
	for dir := string(p); len(outermost) > 0 && strings.HasPrefix(dir, string(outermost)); dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break
		}
	}
	return nil
}
