package engine

import (
	"maps"
	"slices"
	"strings"
)

// An Env is the environment of a process.
type Env interface {
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (Value, bool)
	// Names lists at least the variables that are set, perhaps more than once.
	Names() []string
}

// MapEnv is an environment that is fully known.
type MapEnv map[string]string

// Lookup implements Env.
func (e MapEnv) Lookup(name string) (Value, bool) {
	value, ok := e[name]
	return Text(value), ok
}

// Names implements Env.
func (e MapEnv) Names() []string { return slices.Sorted(maps.Keys(e)) }

type changedEnv struct {
	Env
	name  string
	value Value
	set   bool
}

func (e *changedEnv) Lookup(name string) (Value, bool) {
	var env Env = e
	for changed, ok := e, true; ok; changed, ok = env.(*changedEnv) {
		if changed.name == name {
			return changed.value, changed.set
		}
		env = changed.Env
	}
	return env.Lookup(name)
}

func (e *changedEnv) Names() []string { return append(e.Env.Names(), e.name) }

// Getenv returns a variable as one string, empty if it is unset.
func (c Context) Getenv(name string) string {
	value, _ := c.Env.Lookup(name)
	return value.Flat()
}

// ListEnv returns the environment as `env` prints it.
func (c Context) ListEnv() string {
	var text strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Env.Names()))) {
		if value, set := c.Env.Lookup(name); set {
			text.WriteString(name + "=" + value.Flat() + "\n")
		}
	}
	return text.String()
}

// Setenv returns c with a variable set.
func (c Context) Setenv(name string, value Value) Context {
	c.Env = &changedEnv{c.Env, name, c.OwnValue(value), true}
	return c
}

// Unsetenv returns c without a variable.
func (c Context) Unsetenv(name string) Context {
	c.Env = &changedEnv{Env: c.Env, name: name}
	return c
}
