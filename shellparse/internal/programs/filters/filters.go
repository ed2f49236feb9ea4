// Package filters models the programs that stand between a lookup and a kill: grep, sed, cut and their kin.
//
// Known input gives the real program's output. A line with an unknown part may
// be any number of lines, so it stays unknown, and so does whatever depends on counting past it.
package filters

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// Lookup returns the model of a filter, or nil. Names with a "g" in front are GNU's on macOS.
func Lookup(name string) engine.Program {
	switch name {
	case "grep", "egrep", "fgrep", "ggrep":
		return withKnownArgs(grep)
	case "rg":
		return withKnownArgs(ripgrep)
	case "sed", "gsed":
		return sed
	case "cut", "gcut":
		return withKnownArgs(cut)
	case "tr", "gtr":
		return withKnownArgs(tr)
	case "head", "ghead":
		return withKnownArgs(head)
	case "tail", "gtail":
		return withKnownArgs(tail)
	case "sort", "gsort":
		return sortLines
	case "uniq":
		return withKnownArgs(uniq)
	case "wc":
		return withKnownArgs(wc)
	case "rev":
		return withKnownArgs(rev)
	case "tac":
		return withKnownArgs(tac)
	case "paste":
		return withKnownArgs(paste)
	case "nl":
		return withKnownArgs(nl)
	case "column":
		return withKnownArgs(column)
	case "comm":
		return withKnownArgs(comm)
	case "strings":
		return withKnownArgs(printableStrings)
	case "seq":
		return withKnownArgs(seq)
	case "expr":
		return withKnownArgs(expr)
	case "basename":
		return basename
	case "dirname":
		return dirname
	case "base64":
		return withKnownArgs(base64Codec)
	case "xxd":
		return withKnownArgs(xxd)
	}
	return nil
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
