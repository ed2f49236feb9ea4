// Package jq evaluates the part of jq's language that picks a PID out of JSON or edits a settings file.
// A filter that uses anything else has unknown output.
package jq

import (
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

// Lookup returns the model of jq, or nil.
func Lookup(name string) engine.Program {
	if name == "jq" {
		return jq
	}
	return nil
}

func jq(c engine.Call) engine.Result {
	args, variables, ok := namedArguments(c.Args)
	o := engine.ParseOptions(args, grammar)
	unknown := engine.Result{Out: engine.Text(engine.UnknownFrom(append([]string{c.Stdin.Rest()}, c.Args...)...)), Status: engine.Undecided}
	if !ok || o.Invalid != "" || len(o.Operands) == 0 || len(o.Operands) > 2 || !engine.AllKnown(c.Args) {
		return unknown
	}
	var filter *node
	if attempt(func() { filter = parse(o.Operands[0]) }) != nil {
		return unknown
	}
	content, exists := engine.Value{}, engine.Success
	if !o.Has("n") {
		content, exists = c.ReadData(append(o.Operands, "-")[1])
	}
	if exists == engine.Failure {
		return engine.Exit(badInput)
	}
	return c.ForEach(content, func(text string) engine.Result {
		if c.SpendOn(text); !engine.Known(text) {
			return engine.Result{Out: engine.Text(engine.UnknownFrom(text)), Status: engine.Undecided}
		}
		e := evaluator{c: c.Context, allowance: c.Allowance(), variables: variables}
		result := e.run(filter, o, text)
		if exists == engine.Undecided {
			result.Status = engine.Undecided
		}
		return result
	})
}

// namedArguments takes out the options that have two values.
func namedArguments(args []string) (rest []string, variables map[string]any, ok bool) {
	variables = map[string]any{}
	for ; len(args) > 0; args = args[1:] {
		switch {
		case len(args) < 3 || args[0] != "--arg" && args[0] != "--argjson":
			rest = append(rest, args[0])
			continue
		case args[0] == "--arg":
			variables[args[1]] = args[2]
		default:
			values, valid := decodeAll(args[2])
			if !valid || len(values) != 1 {
				return nil, nil, false
			}
			variables[args[1]] = values[0]
		}
		args = args[2:]
	}
	return rest, variables, true
}

func (e *evaluator) run(filter *node, o engine.Options, text string) engine.Result {
	inputs, valid := decodeAll(text)
	switch {
	case o.Has("n"):
		inputs = []any{nil}
	case o.Has("s") && valid:
		inputs = []any{append([]any{}, inputs...)}
	case !valid && len(inputs) == 0:
		return engine.Exit(badInput)
	case !valid:
		return engine.Unmodelled()
	}
	var out strings.Builder
	status, strict, raw, end, indent := engine.Success, o.Has("e"), o.Has("r", "j"), "\n", "\n"
	if strict && len(inputs) > 0 {
		status = noOutput
	}
	if o.Has("j") {
		end = ""
	}
	if o.Has("c") {
		indent = ""
	}
	write := func(v any) {
		if s, isString := v.(string); isString && raw {
			e.charge(len(s))
			out.WriteString(s)
		} else {
			e.encode(&out, v, indent)
		}
		out.WriteString(end)
		status = engine.StatusOf(!strict || truthy(v))
	}
	for _, input := range inputs {
		switch attempt(func() { e.eval(filter, input, write) }) {
		case beyond:
			return engine.Unmodelled()
		case failed:
			status = filterFail
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

// A stop ends parsing or evaluation, by panic.
type stop struct{ why string }

var (
	failed = &stop{"jq itself would report an error"}
	beyond = &stop{"not modelled, or too much work"}
)

func attempt(f func()) (cause *stop) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if cause, ours = r.(*stop); !ours {
				panic(r)
			}
		}
	}()
	f()
	return nil
}
