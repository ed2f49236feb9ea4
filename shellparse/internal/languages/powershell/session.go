package powershell

import (
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/topology"
)

// A session is the state of one PowerShell process.
type session struct {
	edition
	store  engine.Paths[slot, value, engine.Status]
	global *scope

	end     *junction
	status  engine.Status // $?
	mayExit bool          // some path sets an exit status of its own
	trapped bool          // the script may go on after a throw
	console *sink

	forgetful bool // earlier commands may have set variables that are not known

	methods map[string]closure // of classes, by name alone
}

// A slot is a variable of a scope, or a field of an object. Functions, aliases and the
// environment are variables too, under their drive's prefix.
type slot struct {
	owner any
	name  string
}

type scope struct {
	parent *scope
	closed bool // its call has returned
}

// A frame is a place in the session. It is passed by value.
type frame struct {
	*session
	c   engine.Context
	out *sink
	targets
	site syntax.Node // the statement under way

	scope, script, using *scope
	scriptPath           string
	item                 value // $_

	containers int // how many are open around this place
}

func newSession(c engine.Context, e edition) frame {
	s := &session{edition: e, global: &scope{}, console: &sink{}, methods: map[string]closure{}}
	f := frame{session: s, c: c, out: s.console, scope: s.global, script: s.global}
	f.c.Env = environment{s, c}
	s.store = engine.NewPaths(c, domain{f})
	s.end = s.store.Junction()
	s.end.Final = true
	f.targets = allTo(s.end)
	f.store.Set(slot{s.global, "pwd"}, c.Dir)
	return f
}

func (f frame) onWindows() bool { return f.foreign || f.c.OS() == topology.Windows }

// context is where a program or a file operation runs.
func (f frame) context() engine.Context {
	c := f.c
	c.Dir = flat(f.present(slot{f.global, "pwd"}))
	return c
}

// present is what reading a slot gives, whether or not it was ever set.
func (f frame) present(s slot) value {
	if v, ok := f.store.Get(s); ok {
		return v
	}
	if o, ok := s.owner.(*object); ok {
		return o.initial(s.name)
	}
	for outer, _ := s.owner.(*scope); outer != nil; outer = outer.parent {
		if v, ok := f.store.Get(slot{outer, s.name}); ok {
			return v
		}
	}
	if name, ok := strings.CutPrefix(s.name, "env:"); ok {
		return f.inheritedVariable(name)
	}
	return f.automatic(s.name)
}

func (f frame) slotOf(name string) slot {
	prefix, rest, qualified := strings.Cut(name, ":")
	if prefix = strings.ToLower(prefix); !qualified {
		return slot{f.scope, prefix}
	}
	switch prefix {
	case "env":
		return slot{f.global, environmentKey(f.c.OS(), rest)}
	case "global":
		return slot{f.global, strings.ToLower(rest)}
	case "script":
		return slot{f.script, strings.ToLower(rest)}
	case "using":
		if f.using != nil {
			return slot{f.using, strings.ToLower(rest)}
		}
	case "function", "alias":
		rest = name
	}
	return slot{f.scope, strings.ToLower(rest)}
}

func (f frame) variable(name string) value { return f.present(f.slotOf(name)) }

// setVariable returns false for a read-only variable, which keeps its value.
func (f frame) setVariable(name string, v value) bool {
	s := f.slotOf(name)
	switch s.name {
	case "pid", "true", "false", "host", "home", "pshome":
		return false
	case "null", "_", "psitem":
	default:
		f.store.Set(s, v)
	}
	return true
}

func (f frame) automatic(name string) value {
	switch name {
	case "_", "psitem":
		return f.item
	case "true", "false":
		return name == "true"
	case "?":
		return boolean(f.status)
	case "pid":
		return float64(f.c.Self.PID())
	case "home":
		if f.onWindows() {
			return f.variable("env:USERPROFILE")
		}
		return f.variable("env:HOME")
	case "psscriptroot":
		if f.scriptPath != "" {
			return path.Dir(f.scriptPath)
		}
	case "pscommandpath":
		return f.scriptPath
	case "myinvocation":
		return openRecord(nil, "MyCommand", openRecord(nil, "Path", f.scriptPath, "Definition", f.scriptPath))
	case "iswindows":
		return f.onWindows()
	case "islinux":
		return !f.onWindows() && f.c.OS() == topology.Linux
	case "ismacos":
		return f.c.OS() == topology.Darwin
	case "host", "pshome", "profile", "psversiontable", "psedition", "error", "pscmdlet", "executioncontext", "this", "event", "foreach":
		return unknown
	}
	if f.forgetful && name != "null" && !strings.Contains(name, ":") {
		return unknown
	}
	return nil
}

// An environment is what programs inherit from the session.
type environment struct {
	*session
	outer engine.Context
}

func environmentKey(os, name string) string {
	if os == topology.Windows {
		name = strings.ToUpper(name)
	}
	return "env:" + name
}

func (f frame) inheritedVariable(name string) value {
	outer := f.c.Env.(environment).outer
	v, set := outer.Env.Lookup(name)
	if f.onWindows() {
		v, set = winsys.Getenv(outer, name)
	}
	if !set {
		return nil
	}
	return fromText(v)
}

func (e environment) Lookup(name string) (engine.Value, bool) {
	if v, changed := e.store.Get(slot{e.global, environmentKey(e.outer.OS(), name)}); changed {
		return text(v), v != nil
	}
	return e.outer.Env.Lookup(name)
}

func (e environment) Names() []string {
	names := e.outer.Env.Names()
	for s := range e.store.All() {
		if name, ok := strings.CutPrefix(s.name, "env:"); ok && s.owner == e.global {
			names = append(names, name)
		}
	}
	return names
}
