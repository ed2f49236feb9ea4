package javascript

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// Asynchronous work is evaluated where it starts, so most promises are simply their value.
// Only one that is made with `new Promise`, or may be rejected, is a Native of promiseKind.
const promiseKind = "promise"

// customPromiseKind is a function whose Data is what util.promisify makes of it.
const customPromiseKind = "promisifiable"

func newPromise(c *call) value {
	promise := &native{Kind: promiseKind}
	settle := func(state string) value {
		return function(interp.Action(func(c *call) { c.SetState(promise, state, cmp.Or(c.Arg(0), interp.None)) }))
	}
	c.Isolated(func() { c.Call(c.Arg(0), settle("value"), settle("error")) })
	return promise
}

// settled is a promise of work that has ended with a status.
func settled(m *machine, status engine.Status, result, reason value) value {
	if status == engine.Success {
		return result
	}
	promise := &native{Kind: promiseKind}
	m.SetState(promise, "error", reason)
	if status.MaySucceed() {
		m.SetState(promise, "value", result)
	}
	return promise
}

func reject(c *call) value {
	return settled(c.Machine, engine.Failure, nil, cmp.Or(c.Arg(0), interp.None))
}

// callBack queues the callback among a call's arguments, if it has one, with the arguments that the status selects.
func callBack(c *call, status engine.Status, success, failure []value) {
	if at := slices.IndexFunc(c.List, interp.Callable); at > 0 {
		c.Later(function(interp.Action(func(*call) {
			c.Branch(status, func() { c.Call(c.List[at], success...) }, func() { c.Call(c.List[at], failure...) })
		})), interp.Args{})
	}
}

// outcome waits for a promise. It has a result if it may be fulfilled, and a reason if it may be rejected.
func outcome(m *machine, v value) (result, reason value, fulfilled engine.Status) {
	promise := interp.Is(v, promiseKind)
	if promise == nil {
		return v, nil, engine.Success
	}
	m.Drain()
	result = m.State(promise, "value", nil)
	reason = m.State(promise, "error", nil)
	if reason == nil {
		return cmp.Or[value](result, unknown), nil, engine.Success
	}
	return result, reason, engine.Failure.Or(engine.StatusOf(result != nil))
}

func await(c *call) value {
	result, reason, fulfilled := outcome(c.Machine, c.Arg(0))
	c.ThrowUnless(fulfilled, reason)
	return result
}

func promiseMember(name string) value {
	switch name {
	case "resolve":
		return interp.Identity()
	case "reject":
		return function(reject)
	case "all", "allSettled", "race", "any":
		return function(func(c *call) value { return combine(c, name) })
	}
	return nil
}

func combine(c *call, name string) value {
	var reasons value
	results := interp.Transform(c.Elements(c.Arg(0)), func(i *item) {
		i.Value = interp.Map(i.Value, func(v value) value {
			result, reason, _ := outcome(c.Machine, v)
			reasons = interp.Join(reasons, reason)
			if name != "allSettled" {
				return cmp.Or(result, interp.None)
			} else if result == nil {
				return interp.NewRecord("status", "rejected", "reason", reason)
			}
			return interp.NewRecord("status", "fulfilled", "value", result, "reason", cmp.Or(reason, interp.None))
		})
	})
	switch name {
	case "allSettled":
		return interp.Array(results)
	case "all":
		return settled(c.Machine, engine.Success.Or(engine.StatusOf(reasons == nil)), interp.Array(results), reasons)
	}
	return interp.AnyOf(results)
}

// promiseMethod serves any value, since any may stand for a promise of itself.
func promiseMethod(receiver value, name string) func(*call) value {
	return interp.Library{
		{"then", func(c *call) value { return then(c.Machine, receiver, c.Arg(0), c.Arg(1)) }},
		{"catch", func(c *call) value { return then(c.Machine, receiver, nil, c.Arg(0)) }},
		{"finally", func(c *call) value {
			then(c.Machine, receiver, c.Arg(0), c.Arg(0))
			return receiver
		}},
	}.Find(name)
}

func then(m *machine, promise, onValue, onError value) value {
	result, reason, fulfilled := outcome(m, promise)
	var paths []func() value
	if fulfilled.MaySucceed() {
		paths = append(paths, func() value { return react(m, onValue, result, result) })
	}
	if fulfilled.MayFail() {
		paths = append(paths, func() value { return react(m, onError, reason, settled(m, engine.Failure, nil, reason)) })
	} else if !interp.IsNone(onError) {
		m.AtEnd(onError, interp.Args{List: []value{caught(m, unknown)}}) // the model knows only some of the reasons to reject
	}
	return m.Paths(len(paths), func(i int) value { return paths[i]() })
}

// react calls a handler, if there is one. Its failure does not end the code that attached it.
func react(m *machine, handler, argument, unhandled value) (result value) {
	if interp.IsNone(handler) {
		return unhandled
	}
	m.Isolated(func() { result = m.Call(handler, argument) })
	return result
}

func promisify(outer *call) value {
	if f := interp.Is(outer.Arg(0), customPromiseKind); f != nil {
		return f.Data
	}
	return function(func(c *call) value {
		promise := &native{Kind: promiseKind}
		done := function(interp.Action(func(c *call) {
			c.Branch(c.Truth(c.Arg(0)),
				func() { c.SetState(promise, "error", c.Arg(0)) },
				func() { c.SetState(promise, "value", cmp.Or(c.Arg(1), interp.None)) })
		}))
		c.Call(outer.Arg(0), append(slices.Clip(c.List), done)...)
		return promise
	})
}
