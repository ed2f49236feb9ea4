package cmdexe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

// maxVariableBytes is the longest line that cmd accepts.
const maxVariableBytes = 8191

// A state is what a path has set. Paths are joined at labels, so each has a whole copy. A nil state is unreachable.
type state struct {
	variables map[string]engine.Value // by name in upper case; an empty one is not defined
	dir       engine.Value
	dirs      []engine.Value // of pushd
	delayed   bool
	shifted   int
	status    engine.Status // the errorlevel
	saved     *state        // by setlocal
}

// A machine is one cmd.exe process.
type machine struct {
	*state
	exited *state
	// called has the labels that were called near a limit, which happens only once for each.
	called map[*string]bool
}

// A frame is a place in the machine. It is passed by value.
type frame struct {
	*machine
	c     engine.Context
	out   *strings.Builder
	run   *activation
	items map[byte]string // the variables of the for loops round here
}

func (s *state) clone() *state {
	copied := *s
	copied.variables = maps.Clone(s.variables)
	return &copied
}

// inherited stands, in a join, for whatever the environment has. No value that cmd can set is equal to it.
const inherited = "\x00"

func (s *state) value(name string) engine.Value {
	if v, set := s.variables[name]; set {
		return v
	}
	return engine.Text(inherited)
}

func joinStates(a, b *state) *state {
	if a == nil || b == nil {
		if a == nil {
			return b
		}
		return a
	}
	joined := *a
	joined.variables = map[string]engine.Value{}
	for _, variables := range []map[string]engine.Value{a.variables, b.variables} {
		for name := range variables {
			joined.variables[name] = a.value(name).Or(b.value(name))
		}
	}
	joined.dir, joined.delayed, joined.status = a.dir.Or(b.dir), a.delayed || b.delayed, a.status.Or(b.status)
	if a.shifted != b.shifted {
		joined.shifted = -1
	}
	return &joined
}

func (s *state) equal(t *state) bool {
	return maps.EqualFunc(s.variables, t.variables, engine.Value.Equal) && s.dir.Equal(t.dir) && s.shifted == t.shifted && s.status == t.status
}

// widened covers s and t, with whatever differs between them unknown.
func (s *state) widened(t *state) *state {
	joined := joinStates(s, t)
	for name, v := range joined.variables {
		if old := s.value(name); !v.Equal(old) && slices.ContainsFunc(old.Alternatives(), func(s string) bool { return !engine.Known(s) }) {
			joined.variables[name] = old
		} else if !v.Equal(old) {
			joined.variables[name] = old.Or(engine.Text(engine.UnknownFrom(v.Alternatives()...)))
		}
	}
	return joined
}

// branch evaluates n paths of which one will be taken.
func (f frame) branch(n int, path func(i int)) {
	if n == 1 {
		path(0)
		return
	}
	before := f.state
	var after *state
	f.c.Either(n, func(i int) bool {
		f.c.Spend(1 + len(before.variables)/4)
		f.state = before.clone()
		path(i)
		after = joinStates(after, f.state)
		return true
	})
	f.state = after
}

// when evaluates then if a test holds, and otherwise if it does not.
func (f frame) when(test engine.Status, then, otherwise func()) {
	switch test {
	case engine.Undecided:
		f.branch(2, func(i int) { []func(){then, otherwise}[i]() })
	case engine.Success:
		then()
	default:
		otherwise()
	}
}

func nothing() {}

func (f frame) set(name string, v engine.Value) {
	if f.variables == nil {
		f.variables = map[string]engine.Value{}
	}
	f.variables[strings.ToUpper(name)] = v.Map(func(s string) string {
		if len(s) > maxVariableBytes {
			return engine.UnknownFrom(s)
		}
		return s
	})
}

// variable is empty if it is not defined.
func (f frame) variable(name string) engine.Value {
	return f.value(strings.ToUpper(name)).Bind(func(s string) engine.Value {
		if s != inherited {
			return engine.Text(s)
		}
		if v, set := winsys.Getenv(f.c, name); set {
			return v
		}
		switch strings.ToUpper(name) {
		case "CD":
			return f.dir
		case "ERRORLEVEL":
			if f.status != engine.Undecided {
				return engine.Text(strconv.Itoa(int(f.status)))
			}
			return engine.Text(engine.Unknown)
		case "RANDOM", "DATE", "TIME", "CMDCMDLINE":
			return engine.Text(engine.Unknown)
		}
		return engine.Value{}
	})
}

// context is where a program or a file operation runs.
func (f frame) context() engine.Context {
	c := f.c
	c.Dir = f.dir.Flat()
	c.Spend(len(f.variables) / 4)
	for name := range f.variables {
		if v := f.variable(name); v.Equal(engine.Value{}) {
			c = c.Unsetenv(name)
		} else {
			c = c.Setenv(name, v)
		}
	}
	return c
}

func (f frame) print(text string) {
	if f.out.Len() <= engine.MaxValueBytes {
		f.out.WriteString(text)
	}
}
