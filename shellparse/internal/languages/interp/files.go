package interp

import (
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// ReadFile returns a file's content. If it is missing, it throws an exception of a kind. Where nothing
// would catch that, the file is empty instead, since an opaque program may have made it and the rest may run.
func (m *Machine) ReadFile(name, missing string) Value {
	content, exists := m.Context().ReadProduct(name)
	if m.catcher != m.end || m.isolations > 0 {
		m.Require(exists, missing)
	} else if exists != engine.Success {
		m.Risk()
	}
	return FromCore(content)
}

// WriteFile gives a file new content, or more.
func (m *Machine) WriteFile(name string, content Value, appending bool) {
	switch c := m.Context(); {
	case m.heap.Ended():
	case name == "/dev/stdout":
		m.Print(content)
	case appending:
		c.AppendFile(name, m.CoreText(content))
	default:
		c.WriteFile(name, m.CoreText(content))
	}
}

// Truncate is the opening of a file for writing, which does nothing to one of the kernel's.
func (m *Machine) Truncate(name string) {
	if file := m.Context().Abs(name); !strings.HasPrefix(file, "/proc/") && !strings.HasPrefix(file, "/sys/") {
		m.WriteFile(name, "", false)
	}
}

// Copy copies a file or tree, into the target if that is a directory and into is set.
func (m *Machine) Copy(from, to string, into bool) {
	c := m.Context()
	if into && c.Stat(to).Dir {
		to = path.Join(to, path.Base(from))
	}
	c.Copy(from, to)
}

// Move is Copy followed by removal.
func (m *Machine) Move(from, to string, into bool) {
	if c := m.Context(); c.Abs(from) != c.Abs(to) {
		m.Copy(from, to, into)
		c.Remove(from)
	}
}

// Chmod notes whether a mode lets a file run.
func (m *Machine) Chmod(name string, mode Value) {
	bits, known := AsInt(mode)
	m.Context().SetExecutable(name, !known || bits&0o111 != 0)
}

// IsDir says whether a path is a directory or, if dir is false, a file of another kind.
func (m *Machine) IsDir(name string, dir bool) Value {
	info := m.Context().Stat(name)
	if info.Exists == engine.Success {
		return info.Dir == dir
	}
	return Bool(m.Context().Presence(name))
}

// ReadDir lists the names in a directory, and throws an exception of a kind if it is missing.
func (m *Machine) ReadDir(name, missing string) []Item {
	names, exists := m.Context().ReadDir(name)
	items := Words(names...)
	if exists == engine.Failure && m.Context().Presence(name) == engine.Undecided {
		exists = engine.Undecided
	}
	if m.Require(exists, missing) && exists == engine.Undecided {
		items = append(items, Item{Value: Blur(name), Many: true})
	}
	return items
}

// ReadLink returns a link's target, and throws an exception of a kind if there is none.
func (m *Machine) ReadLink(name, missing string) Value {
	target, exists := m.Context().ReadLink(name)
	m.Require(exists, missing)
	return target
}

// Glob lists the paths that match a pattern. One that descends with ** gives unknown paths.
func (m *Machine) Glob(pattern string) []Item {
	if strings.Contains(pattern, "**") {
		pattern = Blur(pattern)
	}
	found := m.Context().Glob(pattern, engine.PlainGlob)
	if len(found) == 0 && m.Context().Presence(pattern) == engine.Undecided {
		return []Item{{Value: pattern, Maybe: true}}
	}
	return m.Items(Pieces(found))
}

// TempPath returns a path that nothing else has.
func (m *Machine) TempPath(suffix string) string { return "/tmp/tmp" + m.ctx.UniqueName() + suffix }

// Home is the user's home directory.
func (m *Machine) Home() string {
	for _, name := range []string{"HOME", "USERPROFILE"} {
		if home := m.ctx.Getenv(name); home != "" {
			return home
		}
	}
	return Unknown
}

// JoinPath joins parts, starting again at one that is absolute.
func JoinPath(parts ...string) string {
	joined := ""
	for _, part := range parts {
		if joined == "" || path.IsAbs(part) {
			joined = part
		} else {
			joined = engine.Bounded(strings.TrimSuffix(joined, "/") + "/" + part)
		}
	}
	return joined
}

// PathPart applies path.Dir, path.Base or the like, unless the end of the path is unknown.
func PathPart(name string, part func(string) string) string {
	if !engine.Known(path.Base(name)) {
		return Blur(name)
	}
	return part(name)
}

// Texts returns the positional arguments as text.
func (c *Call) Texts() []string {
	texts := make([]string, len(c.List))
	for i, arg := range c.List {
		texts[i] = c.Text(arg)
	}
	return texts
}

// A Reader is text that is read piece by piece.
type Reader struct {
	m    *Machine
	text Value
}

// NewReader returns a Reader at the start of text.
func (m *Machine) NewReader(text Value) *Reader { return &Reader{m, text} }

// Stdin returns the Reader of standard input.
func (m *Machine) Stdin() *Reader {
	return m.Once("%stdin", func() Value { return m.NewReader(m.ctx.Stdin.ReadAll()) }).(*Reader)
}

// Rest consumes the text.
func (r *Reader) Rest() Value {
	rest := r.m.State(r, "rest", r.text)
	r.m.SetState(r, "rest", "")
	return rest
}

// Line consumes one line with its end. It is empty when there is no more.
func (r *Reader) Line() Value {
	var remaining Value
	line := Map(r.m.State(r, "rest", r.text), func(v Value) Value {
		text := r.m.Text(v)
		end := strings.IndexByte(text, '\n') + 1
		if end == 0 {
			end = len(text)
		}
		if IsUnknown(strings.TrimSpace(text[:end])) {
			remaining = Join(remaining, text)
			return Blur(text)
		}
		r.m.consumed += min(end, 1)
		remaining = Join(remaining, text[end:])
		return text[:end]
	})
	r.m.SetState(r, "rest", remaining)
	return line
}

// Lines consumes the text as lines, with or without their ends.
func (r *Reader) Lines(ends bool) []Item {
	return r.m.Elements(Map(r.Rest(), func(v Value) Value { return Lines(r.m.Text(v), ends) }))
}
