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
func (c Context) ListEnv() string { return strings.Join(append(Assignments(c.Env), ""), "\n") }

// Assignments lists an environment as NAME=VALUE, in order.
func Assignments(env Env) (list []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(env.Names()))) {
		if value, set := env.Lookup(name); set {
			list = append(list, name+"="+value.Flat())
		}
	}
	return list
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
