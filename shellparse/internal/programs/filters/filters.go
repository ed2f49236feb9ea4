// Package filters models the programs that stand between a lookup and a kill: grep, sed, cut and their kin.
//
// Known input gives the real program's output. A line with an unknown part may
// be any number of lines, so it stays unknown, and so does whatever depends on counting past it.
package filters

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// A filter is a model that needs all its arguments known, and none of its options missing from its grammar.
type filter struct {
	names, grammar string
	run            func(engine.Call, engine.Options) engine.Result
}

// Names with a "g" in front are GNU's on macOS.
var filters = []filter{
	{"paste", "s,serial d,delimiters=", paste},
	{"comm", "1 2 3 nocheck-order", comm},
	{"cut,gcut", "b,c,bytes,characters= f,fields= d,delimiter= s,only-delimited n z,zero-terminated complement output-delimiter=", cut},
	{"uniq", "c,count d,repeated u,unique i,ignore-case z,zero-terminated", uniq},
	{"rev", "", rev},
	{"tac", "", tac},
	{"wc", "l,lines w,words m,chars c,bytes", wc},
}

// Lookup returns the model of a filter, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "sed", "gsed":
		return sed
	case "sort", "gsort":
		return sortLines
	case "basename":
		return basename
	case "dirname":
		return dirname
	}
	if entry := engine.FindEntry(ownParsers, name); entry.Run != nil {
		return withKnownArgs(entry.Run)
	}
	for i := range filters {
		if engine.IsListed(name, filters[i].names) {
			return withKnownArgs(filters[i].call)
		}
	}
	return nil
}

// ownParsers also need all their arguments known, but read them themselves.
var ownParsers = []engine.Entry{
	{Names: "grep,egrep,fgrep,ggrep", Run: grep},
	{Names: "rg", Run: ripgrep},
	{Names: "tr,gtr", Run: tr},
	{Names: "head,ghead", Run: head},
	{Names: "tail,gtail", Run: tail},
	{Names: "strings", Run: printableStrings},
	{Names: "seq", Run: seq},
	{Names: "expr", Run: expr},
	{Names: "base64", Run: base64Codec},
	{Names: "xxd", Run: xxd},
}

func (f filter) call(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, f.grammar)
	if o.Invalid != "" {
		return unmodelled(c)
	}
	return f.run(c, o)
}

func withKnownArgs(program engine.Program) engine.Program {
	return func(c engine.Call) engine.Result {
		if !engine.AllKnown(c.Args) {
			return unmodelled(c)
		}
		return program(c)
	}
}

// unmodelled is any output and any status, with the origin of whatever was unknown in the call.
func unmodelled(c engine.Call) engine.Result {
	return anything(engine.UnknownFrom(c.Args...), c.Stdin.ReadAll())
}

func anything(from ...string) engine.Result {
	return engine.Result{Out: engine.Text(engine.UnknownFrom(from...)), Status: engine.Undecided}
}
