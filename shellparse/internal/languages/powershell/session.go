package powershell

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/topology"
)

// A session is the state of one PowerShell process. Whatever differs between paths is in the Machine.
type session struct {
	*interp.Machine
	edition
	global *interp.Scope

	out     *object         // what collects the output, unless that goes to the console
	console strings.Builder // every line that any path has written there
	unread  bool            // nothing reads the console

	sheltered int  // how many scripts, jobs and filters are under way, of which exit ends only the innermost
	mayExit   bool // some path sets an exit status of its own
	trapped   bool // the script may go on after a throw
	forgetful bool // earlier commands may have set variables that are not known
}

// A frame is a session in one of its scopes, each of which sees its caller's. Functions, methods,
// aliases and the environment are variables too, under their drive's prefix.
type frame struct {
	*session
	scope *interp.Scope
}

// These variables hold scopes.
const (
	scriptScope = "%script"
	usingScope  = "%using"
)

// A slot is a variable as a scope sees it. As a value it is [ref]$variable.
type slot struct {
	scope *interp.Scope
	name  string
}

func (f frame) onWindows() bool { return f.foreign || f.Windows() }

// context is where a program or a file operation runs.
func (f frame) context() engine.Context {
	c := f.Context()
	c.Dir = f.flat(f.variable("global:pwd"))
	for _, key := range f.global.Names() {
		if name, exported := strings.CutPrefix(key, "env:"); exported && f.variable(key) == interp.None {
			c = c.Unsetenv(name)
		} else if exported {
			c = c.Setenv(name, f.CoreText(f.text(f.variable(key))))
		}
	}
	return c
}

// status is that of the last command, which $? tells of.
func (f frame) status() engine.Status {
	return interp.Test(f.State(f.session, "status", engine.Success), func(v value) engine.Status {
		status, _ := v.(engine.Status)
		return status
	})
}

func (f frame) setStatus(status engine.Status) { f.SetState(f.session, "status", status) }

// emit writes items to the pipeline.
func (f frame) emit(items list) {
	if f.out == nil {
		f.show(items)
	} else if f.Continues() {
		f.Append(f.out, items...)
	}
}

// put writes the items of a value to the pipeline.
func (f frame) put(v value) { f.emit(f.items(v)) }

// show writes to the console.
func (f frame) show(items list) {
	if f.Continues() && !f.unread && f.console.Len() <= engine.MaxValueBytes {
		f.console.WriteString(f.render(items))
	}
}

// capture returns what something writes to the pipeline.
func (f frame) capture(run func()) list {
	outer, inner := f.out, interp.Array(nil)
	f.out = inner
	f.Within(f.Context().Captured(), run)
	f.out = outer
	return f.Items(inner)
}

// contained is capture for something that no jump can get out of.
func (f frame) contained(run func()) list {
	return f.capture(func() { f.shelter(func() { f.Isolated(run) }) })
}

// shelter evaluates something of which exit does not end the shell.
func (f frame) shelter(run func()) {
	f.sheltered++
	run()
	f.sheltered--
}

func (f frame) slotOf(name string) slot {
	prefix, rest, qualified := strings.Cut(strings.ToLower(name), ":")
	switch {
	case prefix == "psitem":
		return slot{f.scope, "_"}
	case !qualified:
		return slot{f.scope, prefix}
	case prefix == "env" && f.Windows():
		return slot{f.global, "env:" + strings.ToUpper(rest)}
	case prefix == "env":
		return slot{f.global, "env:" + name[len("env:"):]}
	case prefix == "global":
		return slot{f.global, rest}
	case prefix == "script" || prefix == "using":
		if scope, ok := f.Variable(f.scope, "%"+prefix).(*interp.Scope); ok {
			return slot{scope, rest}
		} else if prefix == "script" {
			return slot{f.global, rest}
		}
	case prefix == "function" || prefix == "alias":
		return slot{f.scope, prefix + ":" + rest}
	}
	return slot{f.scope, rest}
}

func (f frame) variable(name string) value { return f.get(f.slotOf(name)) }

func (f frame) get(s slot) value {
	if v := f.Variable(s.scope, s.name); v != nil {
		return v
	}
	name, inherited := strings.CutPrefix(s.name, "env:")
	if !inherited {
		return f.automatic(s.name)
	}
	v, set := f.Context().Env.Lookup(name)
	if f.onWindows() {
		v, set = winsys.Getenv(f.Context(), name)
	}
	if !set {
		return interp.None
	}
	return interp.FromCore(v)
}

// set first notes what the variable reads as, for the paths that do not set it.
func (f frame) set(s slot, v value) {
	f.State(s.scope.Function(), s.name, f.get(s))
	f.Define(s.scope.Function(), s.name, cmp.Or(v, interp.None))
}

// setVariable returns false for a read-only variable, which keeps its value.
func (f frame) setVariable(name string, v value) bool {
	s := f.slotOf(name)
	switch s.name {
	case "pid", "true", "false", "host", "home", "pshome":
		return false
	case "null", "_":
	default:
		f.set(s, v)
	}
	return true
}

// withItem returns f with $_ set.
func (f frame) withItem(item value) frame {
	f.scope = f.scope.Block()
	f.Define(f.scope, "_", item)
	return f
}

func (f frame) automatic(name string) value {
	switch name {
	case "true", "false":
		return name == "true"
	case "?":
		return boolean(f.status())
	case "pid":
		return interp.Int(f.Self().PID())
	case "pwd":
		return f.Context().Dir
	case "home":
		if f.onWindows() {
			return f.variable("env:USERPROFILE")
		}
		return f.variable("env:HOME")
	case "psscriptroot":
		if file := f.Context().Home().File(); file != "" {
			return path.Dir(file)
		}
	case "pscommandpath":
		return f.Context().Home().File()
	case "myinvocation":
		file := f.automatic("pscommandpath")
		return openRecord("", nil, "MyCommand", openRecord("", nil, "Path", file, "Definition", file))
	case "iswindows":
		return f.onWindows()
	case "islinux":
		return !f.onWindows() && f.Context().OS() == topology.Linux
	case "ismacos":
		return f.Context().OS() == topology.Darwin
	case "host", "pshome", "profile", "psversiontable", "psedition", "error", "pscmdlet", "executioncontext", "this", "event", "foreach":
		return unknown
	}
	if f.forgetful && name != "null" && name != "_" && !strings.Contains(name, ":") {
		return unknown
	}
	return interp.None
}
