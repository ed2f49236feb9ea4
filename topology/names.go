package topology

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/text/posixre"
)

// A Killall is the selection of killall: psmisc's on Linux, Apple's on macOS.
type Killall struct {
	Name                   string // empty selects everything that the rest allows
	Regexp, IgnoreCase     bool
	Prefix                 bool // Apple's -c, which compares only as much as the kernel keeps
	User, TTY              string
	OlderThan, YoungerThan time.Duration
}

// Killall selects as the OS's killall does. The error is one of posixre's.
func (v View) Killall(k Killall) ([]Match, error) {
	named, why, err := v.nameTest(k)
	if err != nil {
		return nil, err
	}
	if v.os == Darwin && k.User == "" && v.Self.User() != "root" {
		k.User = v.Self.User()
	}
	return v.Where(why, func(p *Process) bool {
		return p.PID() != v.Self.PID() && named(p) &&
			(k.User == "" || p.reallyOwnedBy(k.User)) && (k.TTY == "" || p.onTerminal(k.TTY)) &&
			(k.OlderThan == 0 || v.Now().Sub(p.Started()) >= k.OlderThan) &&
			(k.YoungerThan == 0 || v.Now().Sub(p.Started()) <= k.YoungerThan)
	}), nil
}

func (v View) nameTest(k Killall) (test func(*Process) bool, why string, err error) {
	same := func(a, b string) bool { return a == b || k.IgnoreCase && strings.EqualFold(a, b) }
	switch {
	case k.Name == "":
		return func(*Process) bool { return true }, "no name narrows the selection", nil
	case k.Regexp:
		flags := posixre.Extended
		if k.IgnoreCase {
			flags |= posixre.IgnoreCase
		}
		re, err := posixre.Compile(k.Name, flags)
		return func(p *Process) bool { return re.MatchString(v.longName(p)) }, "its name matches " + quoted(k.Name), err
	case v.os == Linux && strings.Contains(k.Name, "/"):
		return func(p *Process) bool { return v.runsFile(p, k.Name) }, "it runs " + k.Name, nil
	}
	return func(p *Process) bool {
		name := v.longName(p)
		// psmisc settles for the truncated name when it is all there is.
		truncated := len(k.Name) >= commBytes && (k.Prefix || v.os == Linux && (len(k.Name) == commBytes || len(name) == commBytes))
		return same(name, k.Name) || truncated && len(name) >= commBytes && same(name[:commBytes], k.Name[:commBytes])
	}, "its name is " + quoted(k.Name), nil
}

// longName is the name that killall compares. psmisc completes a truncated one from the arguments.
func (v View) longName(p *Process) string {
	if v.os == Darwin {
		return p.Program()
	}
	name := p.Name()
	if len(name) == commBytes {
		for _, arg := range p.Argv() {
			if long := baseName(arg); strings.HasPrefix(long, name) {
				return long
			}
		}
	}
	return name
}

func (v View) runsFile(p *Process, path string) bool {
	if exe := p.Exe(); exe == path || exe == "" || v.Recorded() {
		return exe == path || exe == "" && len(p.Argv()) > 0 && p.Argv()[0] == path
	}
	wanted, err := os.Stat(path)
	if err != nil {
		return false
	}
	running, err := os.Stat(p.Exe())
	return err == nil && os.SameFile(wanted, running)
}

// ByExecutable selects the processes that run a file.
func (v View) ByExecutable(path string) []Match {
	return v.Where("it runs "+path, func(p *Process) bool { return v.runsFile(p, path) })
}

// Pidof selects as pidof does, newest first. With scripts, an interpreter also goes by its script's name.
func (v View) Pidof(name string, scripts bool) []Match {
	base := baseName(name)
	matches := v.Where("its name is "+quoted(name), func(p *Process) bool {
		argv := p.Argv()
		if p.PID() == v.Self.PID() || len(argv) == 0 {
			return false
		}
		first := strings.TrimPrefix(argv[0], "-")
		if strings.Contains(name, "/") {
			return first == name || v.runsFile(p, name) || scripts && len(argv) > 1 && argv[1] == name
		}
		script := len(argv) > 1 && baseName(argv[1]) == base && strings.HasPrefix(base, p.Name())
		retitled := strings.Contains(first, " ") && p.Name() == base
		return baseName(first) == base || p.Exe() != "" && baseName(p.Exe()) == base || scripts && script || retitled
	})
	slices.Reverse(matches)
	return matches
}
