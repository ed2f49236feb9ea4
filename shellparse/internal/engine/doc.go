// Package engine is the abstract machine under every language and modelled program.
//
// A front end evaluates text against a [Context], and never runs or writes
// anything. It calls [Context.Run] for an argument list and [Context.Eval] for
// text in another language, and gets a [Result] back. A [Program] that would
// harm processes says so with [Context.Report].
//
// A language keeps its variables in [Paths], which forks, joins and widens
// them, and asks [Admit] about each call. docs/analyser.md has the rules.
//
// Text that cannot be worked out is the character [Unknown] inside an ordinary
// string. Text that depends on a branch is a [Value], a small set of strings.
// Programs see plain strings: their caller runs them once for each alternative.
package engine
