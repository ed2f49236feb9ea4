// Package jq evaluates the part of jq's language that picks a PID out of JSON or edits a settings file.
// A filter that uses anything else has unknown output.
package jq

import (
	"encoding/json"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const grammar = "r,raw-output j,join-output c,compact-output e,exit-status n,null-input s,slurp M,monochrome-output"

// The statuses of jq 1.6.
const (
	badInput   engine.Status = 2
	noOutput   engine.Status = 4
	filterFail engine.Status = 5
)

// Programs has the package's entry.
var Programs = []engine.Entry{{Names: "jq", Run: jq}}

func jq(c engine.Call) engine.Result {
	args, variables := namedArguments(c.Args)
	o := engine.ParseOptions(args, grammar)
	if o.Invalid != "" || len(o.Operands) == 0 || len(o.Operands) > 2 || !engine.AllKnown(c.Args) {
		return engine.Skipped(engine.UnknownFrom(c.Stdin.Rest(), engine.UnknownFrom(c.Args...)))
	}
	content, exists := engine.Text(string(null)), engine.Success
	if !o.Has("n") {
		content, exists = c.ReadData(append(o.Operands, "-")[1])
	}
	if exists == engine.Failure {
		return engine.Exit(badInput)
	}
	return c.ForEach(content, func(text string) engine.Result {
		c.SpendOn(text)
		e := evaluator{c: c.Context, allowance: c.Allowance(), variables: variables}
		result := engine.Skipped(engine.UnknownFrom(text))
		if engine.Known(text) {
			attempt(func() { result = e.run(o, text) })
		}
		if e.overspent {
			result = engine.Skipped(c.Outran("jq"))
		}
		if exists == engine.Undecided {
			result.Status = engine.Undecided
		}
		return result
	})
}

// namedArguments takes out the options that have two values. One with invalid JSON defines nothing.
func namedArguments(args []string) (rest []string, variables map[string]value) {
	variables = map[string]value{}
	for ; len(args) > 0; args = args[1:] {
		switch {
		case len(args) < 3 || args[0] != "--arg" && args[0] != "--argjson":
			rest = append(rest, args[0])
			continue
		case args[0] == "--arg":
			variables[args[1]] = quote(args[2])
		case json.Valid([]byte(args[2])):
			variables[args[1]] = value(strings.TrimSpace(args[2]))
		}
		args = args[2:]
	}
	return rest, variables
}

type evaluator struct {
	c         engine.Context
	allowance engine.Allowance
	unpaid    int // bytes that do not yet add up to a step
	overspent bool
	variables map[string]value
}

func (e *evaluator) run(o engine.Options, text string) engine.Result {
	program := e.parse(o.Operands[0], nil)
	inputs, valid := decodeAll(text)
	if !valid && len(inputs) == 0 {
		return engine.Exit(badInput)
	}
	require(valid, beyond)
	if o.Has("s") && !o.Has("n") {
		inputs = []member{{value: e.pack('[', inputs)}}
	}
	status := engine.Success
	if o.Has("e") && len(inputs) > 0 {
		status = noOutput
	}
	var out strings.Builder
	write := func(result item) {
		e.charge(len(result.value))
		if result.value.isString() && o.Has("r", "j") {
			out.WriteString(as[string](result.value))
		} else {
			out.WriteString(e.format(result.value, o.Has("c")))
		}
		if !o.Has("j") {
			out.WriteByte('\n')
		}
		status = engine.StatusOf(!o.Has("e") || result.value.truthy())
	}
	for _, input := range inputs {
		cause := attempt(func() { program(item{value: input.value}, write) })
		require(cause != beyond, beyond)
		if cause == failed {
			status = filterFail
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

// charge counts one operation that handles so many bytes, which bounds memory as well as time.
func (e *evaluator) charge(bytes int) {
	const bytesPerOperation, bytesPerStep = 16, 256
	e.unpaid += bytesPerOperation + bytes
	e.c.Spend(e.unpaid / bytesPerStep)
	e.unpaid %= bytesPerStep
	e.overspent = e.allowance.Spent()
	require(!e.overspent, beyond)
}

// tick is the identity at the price of an operation.
func (e *evaluator) tick(in item, emit func(item)) {
	e.charge(0)
	emit(in)
}

// A stop ends parsing or evaluation, by panic.
type stop string

const (
	failed stop = "jq itself would report an error"
	beyond stop = "not modelled, or too much work"
)

func require(holds bool, otherwise stop) {
	if !holds {
		panic(otherwise)
	}
}

func attempt(f func()) (cause stop) {
	defer func() {
		r := recover()
		cause, _ = r.(stop)
		if r != nil && cause == "" {
			panic(r)
		}
	}()
	f()
	return ""
}
