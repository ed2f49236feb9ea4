package javascript

import (
	"cmp"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// Asynchronous work is evaluated where it starts, so most promises are simply their value.
// Only one that is made with `new Promise`, or is rejected, is a Native of promiseKind.
const promiseKind = "promise"

func newPromise(c *call) value {
	promise := &native{Kind: promiseKind}
	settle := func(state string) value {
		return function(interp.Action(func(c *call) { c.SetState(promise, state, cmp.Or(c.Arg(0), interp.None)) }))
	}
	c.Isolated(func() { c.Call(c.Arg(0), settle("value"), settle("error")) })
	return promise
}

func rejected(m *machine) value {
	promise := &native{Kind: promiseKind}
	m.SetState(promise, "error", unknown)
	return promise
}

// outcome waits for a promise, and returns its value and whether it was fulfilled.
func outcome(m *machine, v value) (value, engine.Status) {
	promise := interp.Is(v, promiseKind)
	if promise == nil {
		return v, engine.Success
	}
	m.Drain()
	switch result := m.State(promise, "value", nil); {
	case m.State(promise, "error", nil) == nil:
		return cmp.Or[value](result, unknown), engine.Success
	case result != nil:
		return result, engine.Undecided
	}
	return unknown, engine.Failure
}

func await(m *machine, v value) value {
	result, fulfilled := outcome(m, v)
	m.Require(fulfilled, "Error")
	return result
}

func promiseMember(name string) value {
	switch name {
	case "resolve":
		return interp.Identity()
	case "all", "race", "any":
		return function(func(c *call) value {
			results := interp.Transform(c.Elements(c.Arg(0)), func(i *item) {
				i.Value = interp.Map(i.Value, func(v value) value { result, _ := outcome(c.Machine, v); return result })
			})
			if name == "all" {
				return interp.Array(results)
			}
			return interp.AnyOf(results)
		})
	}
	return nil
}

// promiseMethod serves any value, since any may stand for a promise of itself.
func promiseMethod(receiver value, name string) func(*call) value {
	switch name {
	case "then", "catch":
		return func(c *call) value {
			onValue, onError := c.Arg(0), c.Arg(1)
			if name == "catch" {
				onValue, onError = nil, onValue
			}
			result, fulfilled := outcome(c.Machine, receiver)
			switch {
			case fulfilled == engine.Failure && interp.Callable(onError):
				return react(c, onError, unknown)
			case fulfilled == engine.Failure:
				return receiver
			}
			if c.Escape(onError); interp.Callable(onValue) || interp.IsUnknown(onValue) {
				return react(c, onValue, result)
			}
			return result
		}
	case "finally":
		return func(c *call) value {
			outcome(c.Machine, receiver)
			react(c, c.Arg(0), interp.None)
			return receiver
		}
	}
	return nil
}

// react calls a handler, whose failure does not end the code that attached it.
func react(c *call, handler, argument value) (result value) {
	c.Isolated(func() { result = c.Call(handler, argument) })
	return result
}

func promisify(outer *call) value {
	if f, ok := outer.Arg(0).(*native); ok && f.Get != nil && f.Get("%promised") != nil {
		return f.Get("%promised")
	}
	return function(func(c *call) value {
		promise := &native{Kind: promiseKind}
		done := function(interp.Action(func(c *call) { c.SetState(promise, "value", cmp.Or(c.Arg(1), interp.None)) }))
		c.Call(outer.Arg(0), append(c.List[:len(c.List):len(c.List)], done)...)
		return promise
	})
}
