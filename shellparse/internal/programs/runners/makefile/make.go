// Package makefile evaluates Makefiles as GNU make would, and hands their recipes to the shell.
//
// File times are not compared: a target with prerequisites is taken to be out
// of date. Built-in rules, which only compile, are left out.
package makefile

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const options = "C,directory= f,file,makefile= I,include-dir= o,old-file,assume-old= W,what-if,new-file,assume-new= E,eval= " +
	"j,jobs=? l,load-average=? O,output-sync=? n,just-print,dry-run,recon q,question t,touch k,keep-going i,ignore-errors " +
	"s,silent,quiet e,environment-overrides B,always-make h,help v,version"

// guesses say how each reading of a Makefile decides what cannot be worked out: bit n%2 answers its nth question.
var guesses = []uint{0b11, 0b00, 0b01, 0b10}

// A reading is one evaluation of a Makefile.
type reading struct {
	engine.Context // make's own process, placed at the line being evaluated
	options        engine.Options

	variables map[string]*variable
	exported  map[string]bool
	exportAll bool
	scope     *scope
	including map[string]bool
	depth     int
	allowance engine.Allowance

	texts    []string // all that has been parsed
	rules    map[string]*target
	patterns []*rule
	chain    int // how many targets are waiting for a prerequisite

	recipes  int // how many have come up
	scanning bool
	scanned  map[scannedLine]bool

	guess     uint
	questions int
	stopped   bool // by $(error)

	// results has the commands that any reading has run, so that the next does not repeat them.
	results map[string]engine.Result
}

// Run models make.
func Run(c engine.Call) engine.Result {
	o := engine.ParseOptions(append(inheritedFlags(c.Getenv("MAKEFLAGS")), c.Args...), options)
	if o.Has("h", "v") {
		return engine.Unmodelled()
	}
	for _, dir := range o.Values("C") {
		c.Dir = c.Abs(dir)
	}
	files := o.Values("f")
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if len(files) == 0 && c.Stat(name).Exists.MaySucceed() {
			files = []string{name}
		}
	}
	if len(files) == 0 && !o.Has("E") { // a built-in rule, an error, or a Makefile that is yet to be generated
		return engine.Unmodelled()
	}
	var result engine.Result
	earlier, stdin := map[string]engine.Result{}, c.Stdin.Rest()
	for i, guess := range guesses {
		r := &reading{
			Context: c.WithStdin(stdin), options: o, guess: guess, allowance: c.Allowance(), results: earlier,
			variables: map[string]*variable{}, exported: map[string]bool{},
			rules: map[string]*target{}, including: map[string]bool{}, scanned: map[scannedLine]bool{},
		}
		if outcome := r.run(files); i == 0 {
			result = outcome
		} else {
			result = result.Or(outcome)
		}
		if r.questions == 0 || i == 1 && r.questions == 1 {
			break
		}
	}
	return result
}

// inheritedFlags reads what an outer make passes down: option letters, then assignments.
func inheritedFlags(flags string) (args []string) {
	for i, word := range strings.Fields(strings.ReplaceAll(flags, `\ `, "\x00")) {
		switch word = strings.ReplaceAll(word, "\x00", " "); {
		case strings.Contains(word, "=") && word[0] != '-':
			args = append(args, word)
		case i == 0 && strings.Trim(word, "-nqtkieBsrRw") == "" && word != "--":
			args = append(args, "-"+strings.TrimLeft(word, "-"))
		}
	}
	return args
}

func (r *reading) run(files []string) engine.Result {
	var goals, flags []string
	letters := "r" // never empty, so that the first word is always the letters
	for _, option := range r.options.List {
		if strings.Contains("nqtkieBs", option.Name) {
			letters += option.Name
		}
	}
	for _, operand := range r.options.Operands {
		isJobCount := r.options.Has("j", "l") && (strings.Trim(operand, "0123456789.") == "" || engine.IsUnknown(operand))
		if a, ok := parseAssignment(operand); ok {
			a.export = true
			r.assign(r.variables, a, fromCommandLine)
			flags = append(flags, strings.ReplaceAll(operand, " ", `\ `))
		} else if !isJobCount {
			goals = append(goals, operand)
		}
	}
	r.define("MAKECMDGOALS", strings.Join(goals, " "))
	r.define("MAKEFLAGS", letters+" "+strings.Join(flags, " "))
	r.exported["MAKEFLAGS"] = true
	for _, text := range r.options.Values("E") {
		r.parse(text)
	}
	for _, file := range files {
		if file == "-" {
			file = "/dev/stdin"
		}
		r.include(file)
	}
	if len(goals) == 0 {
		goals = strings.Fields(r.value(".DEFAULT_GOAL"))
	}
	return r.makeAll(goals)
}

// decide answers a question that only running something could.
func (r *reading) decide() bool {
	r.questions++
	return r.guess>>(r.questions%2)&1 == 1
}

// shell runs a line in the Makefile's shell. Like make, it does without the default one if the line has no need of it.
func (r *reading) shell(c engine.Context, command string) engine.Result {
	const special = "#;\"'\\*?[]&|<>(){}$`^~!=\n"
	program, _ := firstWord(command)
	if r.assigned("SHELL") == nil && engine.Known(command) && !strings.ContainsAny(command, special) && !engine.IsListed(program, engine.ShellWords) {
		return c.Run(strings.Fields(command))
	}
	argv := append(strings.Fields(r.value("SHELL")+" "+r.value(".SHELLFLAGS")), command)
	if !engine.Known(argv[0]) {
		argv = []string{"sh", "-c", command}
	}
	return c.Run(argv)
}

// A recipeEnv expands an exported variable only when a command reads it.
type recipeEnv struct {
	engine.Env
	r *reading
}

func (e recipeEnv) Lookup(name string) (engine.Value, bool) {
	exported, marked := e.r.exported[name]
	inherited, set := e.Env.Lookup(name)
	v := e.r.assigned(name)
	switch {
	case marked && !exported:
		return engine.Value{}, false
	case v == nil || v.expanding || name == "SHELL" || !exported && !set && !e.r.exportAll:
		return inherited, set
	}
	return engine.Text(e.r.value(name)), true
}

func (e recipeEnv) Names() []string {
	return append(e.Env.Names(), slices.Sorted(maps.Keys(e.r.variables))...)
}
