package engine

import "github.com/guardctl/guardctl/internal/model"

// A Program models a command-line program.
type Program func(c Call) Result

// A Call is one run of a program. Its Context is the program's own process, with the program last on the route.
type Call struct {
	Context
	Name string   // as the table knows it
	Args []string // after the name; any may be partly unknown

	doubt *doubt
}

// A doubt is an option that a killing program's model lacks.
type doubt struct {
	option   string
	reported bool // an effect has been marked unresolved for it
}

// call runs a model inside Self.
func (c Context) call(program Program, name string, args []string) Result {
	c.site.runsIn(c.Dir)
	call := Call{Context: c.Via(name), Name: name, Args: args, doubt: &doubt{}}
	result := program(call)
	if call.doubt.option == "" {
		return result
	}
	if !call.doubt.reported {
		call.Report(Hit{Signal: model.UnknownSignal, By: model.ByCommand, Value: call.doubt.option})
	}
	return call.GiveUp(model.GapOption, name+" has the option "+call.doubt.option+", which its model lacks", "")
}

// Lacks says that a killing program was given an option that its model does not know, if option is not empty.
// The model goes on as if it were absent. What it then reports is unresolved, and if it reports nothing the call does.
func (c Call) Lacks(option string) {
	if option != "" {
		c.doubt.option = option
	}
}

// Opaque is the model of a program that runs nothing on this machine, so that it is never taken for a wrapper.
func Opaque(Call) Result { return Unmodelled() }

// Unfiltered is the result of a filter that cannot be followed. It has the origin of whatever was unknown in the call.
func (c Call) Unfiltered() Result {
	return Skipped(UnknownFrom(UnknownFrom(c.Args...), c.Stdin.ReadAll()))
}

// Words is the call as a command line, for Hit.Words.
func (c Call) Words() string { return Join(append([]string{c.Name}, c.Args...)) }

// Report records an effect of the call itself.
func (c Call) Report(h Hit) Status { return c.caller().Report(c.completed(h)) }

// ReportPIDs is Context.ReportPIDs for an effect of the call itself.
func (c Call) ReportPIDs(h Hit, operands ...string) Status {
	return c.caller().ReportPIDs(c.completed(h), operands...)
}

func (c Call) completed(h Hit) Hit {
	if h.Words == "" {
		h.Words = c.Words()
	}
	if c.doubt != nil && c.doubt.option != "" {
		h.Unresolved = true
		c.doubt.reported = true
	}
	return h
}

// caller takes the program off the route, since the effect's words name it.
func (c Call) caller() Context {
	if c.route != nil && c.route.Via == c.Name {
		c.line, c.route = c.route.outerLine, c.route.outer
	}
	return c.Context
}
