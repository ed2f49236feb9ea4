package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Whatever else a branch can change is kept among the variables, under keys that no variable can have.
const (
	argsKey      = "@"
	lastJobKey   = "!"
	dirKey       = " dir"
	jobsKey      = " jobs"
	functionsKey = " function "
	aliasesKey   = " alias "
	trapsKey     = " trap "
	optionsKey   = " option "
)

// A variable is what a name may be bound to.
type variable struct {
	bindings []binding // at least one
	attributes
}

type attributes uint8

const (
	exported attributes = 1 << iota
	integer
	associative
	reference
	readOnly
	array // which zsh tells from a scalar even if it has one element
)

func (a attributes) when(wanted bool) attributes {
	if wanted {
		return a
	}
	return 0
}

// A binding is one value of a variable. A scalar is a list of one, and the zero binding is unset.
type binding struct {
	values   []string
	keys     []string // nil when they count from 0
	function *function
}

func scalar(text string) binding { return binding{values: []string{engine.Bounded(text)}} }

func (b binding) equal(other binding) bool {
	return slices.Equal(b.values, other.values) && slices.Equal(b.keys, other.keys) && b.function == other.function
}

func (b binding) first() string {
	first, _ := engine.Shift(b.values)
	return first
}

// openEnded reports whether the last value is wholly unknown, and so may stand for any number of them.
func (b binding) openEnded() bool {
	return len(b.values) > 0 && engine.IsUnknown(b.values[len(b.values)-1])
}

func (b binding) allKeys() []string {
	if b.keys != nil {
		return b.keys
	}
	keys := make([]string, len(b.values))
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

func (b binding) position(key string) int {
	if b.keys != nil {
		return slices.Index(b.keys, key)
	}
	if at, err := strconv.Atoi(key); err == nil && at >= 0 && at < len(b.values) {
		return at
	}
	return -1
}

func (b binding) at(key string) (string, bool) {
	if at := b.position(key); at >= 0 {
		return b.values[at], true
	}
	if !engine.Known(key) || !engine.AllKnown(b.keys) || b.keys == nil && b.openEnded() {
		return engine.UnknownFrom(b.values...), true
	}
	return "", false
}

func (b binding) nextKey() string {
	if len(b.keys) == 0 {
		return strconv.Itoa(len(b.values))
	}
	last, _ := strconv.Atoi(b.keys[len(b.keys)-1])
	return strconv.Itoa(last + 1)
}

// with returns b with one element set.
func (b binding) with(key, value string) binding {
	values := slices.Clone(b.values)
	switch at := b.position(key); {
	case at >= 0 && engine.Known(key):
		values[at] = value
		return binding{values: values, keys: b.keys}
	case b.keys == nil && key == b.nextKey():
		return binding{values: append(values, value)}
	}
	return binding{values: append(values, value), keys: append(slices.Clone(b.allKeys()), key)}
}

func (b binding) without(key string) binding {
	at := b.position(key)
	if at < 0 {
		return b
	}
	return binding{values: slices.Delete(slices.Clone(b.values), at, at+1), keys: slices.Delete(slices.Clone(b.allKeys()), at, at+1)}
}

func (v variable) or(other variable) variable {
	v.attributes = (v.attributes|other.attributes)&^readOnly | v.attributes&other.attributes
	v.bindings = engine.Union(v.bindings, other.bindings, binding.equal, func(b binding) binding {
		return scalar(engine.UnknownFrom(b.values...))
	})
	return v
}

func anyOf(texts []string) (v variable) {
	for _, text := range texts {
		v.bindings = append(v.bindings, scalar(text))
	}
	return v
}

func (v variable) value() engine.Value {
	if len(v.bindings) == 1 {
		return engine.Text(v.bindings[0].first())
	}
	texts := make([]string, len(v.bindings))
	for i, b := range v.bindings {
		texts[i] = b.first()
	}
	return engine.OneOf(texts...)
}

func (v variable) mayBeSet() bool {
	return slices.ContainsFunc(v.bindings, func(b binding) bool { return b.values != nil || b.function != nil })
}

var unset = variable{bindings: []binding{{}}}

func (s *shell) get(name string) variable {
	if v, ok := s.vars.Get(name); ok {
		return v
	}
	if name == dirKey {
		return variable{bindings: []binding{scalar(s.dir)}}
	}
	if !isName(name) {
		return unset
	}
	if values, ok := s.preset(name); ok {
		return variable{bindings: []binding{{values: values}}}
	}
	value, ok := s.env.Lookup(name)
	if !ok && s.persistent != nil && s.persistent.Before.Incomplete {
		return anyOf([]string{engine.Unknown})
	}
	if !ok {
		return unset
	}
	v := anyOf(value.Alternatives())
	v.attributes = exported
	return v
}

// dereference returns the name that a name reference stands for.
func (s *shell) dereference(name string) string {
	if v, _ := s.vars.Get(name); v.attributes&reference != 0 && v.bindings[0].first() != "" {
		return v.bindings[0].first()
	}
	return name
}

func (s *shell) bind(name string, b binding) {
	name = s.dereference(name)
	v := variable{bindings: []binding{b}, attributes: s.get(name).attributes | exported.when(isName(name) && s.option("allexport"))}
	if v.attributes&readOnly == 0 && name != "PPID" {
		s.vars.Set(name, v)
	}
}

func (s *shell) set(name, text string) {
	s.bind(name, scalar(text))
	s.markArray(name, false)
}

func (s *shell) markArray(name string, isArray bool) {
	if v, _ := s.vars.Get(name); s.dialect == model.Zsh && isName(name) && v.bindings != nil && isArray != (v.attributes&array != 0) {
		v.attributes ^= array
		s.vars.Set(name, v)
	}
}

// countsFromOne reports whether arrays are zsh's own.
func (s *shell) countsFromOne() bool { return s.dialect == model.Zsh && !s.option("ksharrays") }

func (s *shell) setList(name string, values []string) {
	s.bind(name, binding{values: append([]string{}, values...)})
	s.markArray(name, true)
}

func (s *shell) mark(name string, add attributes) {
	if add != 0 {
		v := s.get(name)
		v.attributes |= add
		s.vars.Set(name, v)
	}
}

// option reports whether a shell option is certainly on.
func (s *shell) option(name string) bool {
	v, ok := s.vars.Get(optionsKey + name)
	return ok && len(v.bindings) == 1 && v.mayBeSet()
}

func (s *shell) setOption(name string, on bool) {
	if on {
		s.set(optionsKey+name, "on")
	} else {
		s.vars.Set(optionsKey+name, unset)
	}
}

func isName(text string) bool {
	for i, r := range text {
		if r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return text != ""
}

// environment is the shell's exported variables, as its children see them.
type environment struct{ *shell }

func (e environment) Lookup(name string) (engine.Value, bool) {
	v, assigned := e.vars.Get(name)
	if !assigned {
		return e.env.Lookup(name)
	}
	if v.attributes&exported == 0 {
		return engine.Value{}, false
	}
	return v.value(), v.mayBeSet()
}

func (e environment) Names() []string {
	names := e.env.Names()
	for name := range e.vars.All() {
		if !strings.HasPrefix(name, " ") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
