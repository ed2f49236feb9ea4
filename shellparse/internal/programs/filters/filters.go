// Package filters models the programs that stand between a lookup and a kill: grep, sed, cut and their kin.
//
// Known input gives the real program's output. A line with an unknown part may
// be any number of lines, so it stays unknown, and so does whatever depends on counting past it.
package filters

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// Lookup returns the model of a filter, or nil.
func Lookup(name string) engine.Program {
	switch name { // those with a "g" in front are GNU's on macOS
	case "sed", "gsed":
		return sed
	case "sort", "gsort":
		return sortLines
	case "basename":
		return basename
	case "dirname":
		return dirname
	case "head", "ghead", "tail", "gtail":
		return withKnownArgs(headOrTail)
	case "seq":
		return withKnownArgs(seq)
	case "expr":
		return withKnownArgs(expr)
	}
	for _, f := range filters {
		if engine.IsListed(name, f.names) {
			return withKnownArgs(f.call)
		}
	}
	return nil
}

// A filter is a model that needs all its arguments known, and none of its options missing from its grammar.
type filter struct {
	names, grammar string
	run            func(engine.Call, engine.Options) engine.Result
}

var filters = []filter{
	{"grep,egrep,fgrep,ggrep", grepGrammar, grep},
	{"rg", ripgrepGrammar, ripgrep},
	{"tr,gtr", "+ c,C,complement d,delete s,squeeze-repeats", tr},
	{"cut,gcut", "b,c,bytes,characters= f,fields= d,delimiter= s,only-delimited n z,zero-terminated complement output-delimiter=", cut},
	{"paste", "s,serial d,delimiters=", paste},
	{"comm", "1 2 3 nocheck-order", comm},
	{"uniq", "c,count d,repeated u,unique i,ignore-case", uniq},
	{"nl", "b,body-numbering=", nl},
	{"rev", "", rev},
	{"tac", "", tac},
	{"column", "t,table", column},
	{"wc", "l,lines w,words c,bytes", wc},
	{"strings", "a,all", printableStrings},
	{"base64", "d,D,decode i,ignore-garbage w,wrap=", base64Codec},
	{"xxd", "r=? p=?", xxd},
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
	return engine.Skipped(engine.UnknownFrom(engine.UnknownFrom(c.Args...), c.Stdin.ReadAll()))
}
