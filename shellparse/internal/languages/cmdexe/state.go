package cmdexe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

// maxVariableBytes is the longest line that cmd accepts.
const maxVariableBytes = 8191

// Whatever else a path can change is kept among the variables, under names that none can have.
const (
	dirKey     = "=DIR"
	dirsKey    = "=DIRS" // of pushd, a line each
	delayedKey = "=DELAYED"
	levelKey   = "=LEVEL"
	shiftedKey = "=SHIFTED"
	resumeKey  = "=RESUME" // the line at which a loop of gotos goes on
)

// A slot is a variable, by its name in upper case, at one level of setlocal.
type slot struct {
	level int
	name  string
}

// inherited stands for whatever the level below has, or the environment. No value that cmd can set is equal to it.
const inherited = "\x00"

type junction = engine.Junction[slot, engine.Value, engine.Status]

// A machine is one cmd.exe process. A path carries the errorlevel.
type machine struct {
	paths  engine.Paths[slot, engine.Value, engine.Status]
	status engine.Status

	processEnd *junction
	forgetful  bool // earlier commands may have set variables that are not known
}

// A frame is a place in the machine. It is passed by value.
type frame struct {
	*machine
	c     engine.Context
	out   *strings.Builder
	exits *junction
	run   *activation
	items map[byte]string // the variables of the for loops round here
}

func (m *machine) Present(s slot) engine.Value {
	if v, set := m.paths.Get(s); set {
		return v
	}
	return engine.Text(inherited)
}

func (*machine) Join(a, b engine.Value) engine.Value { return a.Or(b) }

func (*machine) JoinCarried(a, b engine.Status) engine.Status { return a.Or(b) }

func (m *machine) Changed(s slot, old engine.Value) bool { return !old.Equal(m.Present(s)) }

func (m *machine) Widen(s slot, _ engine.Value, unknown string) engine.Value {
	if strings.HasPrefix(s.name, "=") && s.name != shiftedKey {
		return m.Present(s)
	}
	return m.Present(s).Or(engine.Text(unknown))
}

func (f frame) in(c engine.Context) frame {
	f.c = c
	return f
}

func (f frame) jump(to *junction) { f.paths.Jump(to, f.status) }

func (f frame) land(at *junction) { f.status = f.paths.Land(at, f.status) }

// branch evaluates n paths of which one will be taken.
func (f frame) branch(n int, path func(i int)) {
	before := f.status
	f.status = f.paths.Fork(f.c, n, func(i int) engine.Status {
		f.status = before
		path(i)
		return f.status
	})
}

// when evaluates then if a test holds, and otherwise if it does not.
func (f frame) when(test engine.Status, then, otherwise func()) {
	sides := []func(){then, otherwise}
	if test == engine.Success {
		sides = sides[:1]
	} else if test != engine.Undecided {
		sides = sides[1:]
	}
	f.branch(len(sides), func(i int) { sides[i]() })
}

func nothing() {}

// counter lists what a counter may be. One that is unknown is negative.
func (f frame) counter(name string) (numbers []int) {
	for _, text := range f.Present(slot{name: name}).Alternatives() {
		n, _ := strconv.Atoi(text)
		if !engine.Known(text) {
			n = -1
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func (f frame) setCounter(name string, n int) {
	f.paths.Set(slot{name: name}, engine.Text(strconv.Itoa(n)))
}

// level is the depth of setlocal. A path that is not as deep has set nothing there.
func (f frame) level() int { return slices.Max(f.counter(levelKey)) }

// shifted is how often the arguments were shifted, or negative if that is not known.
func (f frame) shifted() int {
	if counts := f.counter(shiftedKey); len(counts) == 1 {
		return counts[0]
	}
	return -1
}

func (f frame) setLocal() {
	const deepest = 32 // as in cmd
	f.setCounter(levelKey, min(f.level()+1, deepest))
}

// endLocal goes back to a level.
func (f frame) endLocal(level int) {
	if level >= f.level() {
		return
	}
	f.c.Spend(len(f.paths.All()) / 4)
	for s := range f.paths.All() {
		if s.level > level {
			f.paths.Set(s, engine.Text(inherited))
		}
	}
	f.setCounter(levelKey, level)
}

func (f frame) set(name string, v engine.Value) {
	f.paths.Set(slot{f.level(), strings.ToUpper(name)}, v.Map(func(s string) string {
		if len(s) > maxVariableBytes {
			return engine.UnknownFrom(s)
		}
		return s
	}))
}

// variable is empty if it is not defined.
func (f frame) variable(name string) engine.Value {
	return f.variableAt(slot{f.level(), strings.ToUpper(name)}, name)
}

func (f frame) variableAt(s slot, name string) engine.Value {
	return f.Present(s).Bind(func(text string) engine.Value {
		switch {
		case text != inherited:
			return engine.Text(text)
		case s.level > 0:
			return f.variableAt(slot{s.level - 1, s.name}, name)
		}
		return f.preset(name)
	})
}

func (f frame) preset(name string) engine.Value {
	if v, set := winsys.Getenv(f.c, name); set {
		return v
	}
	switch strings.ToUpper(name) {
	case "CD":
		return f.variable(dirKey)
	case "ERRORLEVEL":
		if f.status != engine.Undecided {
			return engine.Text(strconv.Itoa(int(f.status)))
		}
		return engine.Text(engine.Unknown)
	case "RANDOM", "DATE", "TIME", "CMDCMDLINE":
		return engine.Text(engine.Unknown)
	}
	if f.forgetful && !strings.HasPrefix(name, "=") {
		return engine.Text(engine.Unknown)
	}
	return engine.Value{}
}

func (f frame) inBatch() bool { return f.run.script.source.Path != "" }

// context is where a program or a file operation runs.
func (f frame) context() engine.Context {
	c := f.c
	c.Dir = f.variable(dirKey).Flat()
	c.Spend(len(f.paths.All()) / 4)
	for s := range f.paths.All() {
		switch v := f.variable(s.name); {
		case strings.HasPrefix(s.name, "="):
		case v.Equal(engine.Value{}):
			c = c.Unsetenv(s.name)
		default:
			c = c.Setenv(s.name, v)
		}
	}
	return c
}

func (f frame) print(text string) {
	if f.out.Len() <= engine.MaxValueBytes {
		f.out.WriteString(text)
	}
}
