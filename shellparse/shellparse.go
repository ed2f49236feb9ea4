// Package shellparse works out what a request could do to processes.
//
// It evaluates the text abstractly, against the live or recorded process table
// and the files on disk. It never runs the text and never writes. It gives no
// verdicts: those are policy's.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard.
package shellparse

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Options are what an analysis needs beside the request.
type Options struct {
	Processes *topology.Table

	// Wrappers name further programs that run their operands.
	Wrappers []string

	// StopCommands are commands that stop the runtime, as words between spaces.
	StopCommands []string

	// IsRuntime, if set, reports whether a program is an agent runtime. Its launcher is then not followed.
	IsRuntime func(program string) bool

	Guarded Guarded // optional

	// ShellStays says that the runtime has its shell run more after the command.
	ShellStays bool

	// ShellArgv is how the process table will show that shell. When nil it is DIALECT -c TEXT.
	ShellArgv []string

	// Persistent, if set, is the existing shell that will run a command. The analysis fills in its Changes.
	Persistent *Persistent

	// Found, if set, is told of each effect at once, for a caller that may stop waiting.
	Found func(model.Effect)
}

// Guarded knows the files that keep the guard in place.
type Guarded interface {
	// Disables says why a change would switch the running agent's guard off, or returns "".
	Disables(FileChange) (why string)
	// Uninstalls does the same for a run of `guardctl uninstall`.
	Uninstalls(Uninstall) (why string)
}

// A Persistent is a shell that outlives its commands.
type Persistent = engine.Persistent

// Unknown stands, inside a value that such a shell keeps, for any text.
const Unknown = engine.Unknown

// A FileChange is the state in which a request may leave a path.
type FileChange = engine.FileChange

// An Uninstall is a run of `guardctl uninstall`.
type Uninstall = engine.Uninstall

// A Report is the outcome of an analysis.
type Report struct {
	Effects  []model.Effect
	Failures []model.Failure
	Gaps     []model.Gap
	Trails   []model.Trail
}

// Analyze evaluates a request. A crash, a limit or the end of ctx shows as a failure, beside the effects found so far.
func Analyze(ctx context.Context, request model.Request, options Options) Report {
	if len(request.Text) > model.MaxTextBytes && request.Kind != model.KindFileEdit {
		message := fmt.Sprintf("the command has %d bytes, and the limit is %d", len(request.Text), model.MaxTextBytes)
		gap := model.Gap{Cause: model.GapLimit, Message: message, Origin: model.Typed, Route: []model.Step{}, NamesKill: NamesKill(request.Text)}
		return newReport(nil, []model.Gap{gap})
	}
	settings := engine.Settings{
		Library: &library, Processes: options.Processes, Dir: directory(request),
		Wrappers: options.Wrappers, StopCommands: options.StopCommands, IsRuntime: options.IsRuntime,
		ShellStays: options.ShellStays, Persistent: options.Persistent, Found: options.Found,
	}
	if request.Env != nil && !options.Processes.Recorded() {
		settings.Env = engine.MapEnv(request.Env)
	} else if shell := options.Persistent; shell != nil && len(shell.Process.Env()) > 0 {
		settings.Env = engine.MapEnv(shell.Process.Env())
	}
	if options.Guarded != nil {
		settings.Uninstalls = options.Guarded.Uninstalls
	}
	machine := engine.NewMachine(ctx, request.Text, settings)
	machine.Protect(func() { evaluate(machine, request, options.ShellArgv) })
	if options.Guarded != nil {
		machine.Protect(func() { machine.ReviewChanges(options.Guarded.Disables) })
	}
	if options.Processes.CanImprove() {
		return Analyze(ctx, request, options)
	}
	report := newReport(machine.Effects(), machine.Gaps())
	report.Trails = machine.Trails()
	if err := options.Processes.Err(); err != nil {
		report.Failures = append(report.Failures, model.Failure{Kind: model.FailProcesses, Message: err.Error(), NamesKill: NamesKill(request.Text)})
	}
	return report
}

// newReport repeats as failures the gaps that keep the request itself from being judged.
func newReport(effects []model.Effect, gaps []model.Gap) Report {
	report := Report{Effects: effects, Gaps: gaps}
	for _, gap := range gaps {
		kind := model.FailureKind(gap.Cause)
		isFailure := slices.Contains([]model.FailureKind{model.FailSyntax, model.FailLimit, model.FailDeadline, model.FailCrash}, kind)
		if isFailure && gap.Origin == model.Typed {
			report.Failures = append(report.Failures, model.Failure{Kind: kind, Message: gap.Message, NamesKill: gap.NamesKill})
		}
	}
	return report
}

func directory(request model.Request) string {
	dir := request.Dir
	if !filepath.IsAbs(dir) {
		here, _ := os.Getwd()
		dir = filepath.Join(here, dir)
	}
	return filepath.ToSlash(filepath.Clean(dir))
}

func evaluate(machine *engine.Machine, request model.Request, shellArgv []string) {
	dialect := cmp.Or(request.Dialect, model.Bash)
	source := engine.Source{Dialect: dialect, Text: request.Text, Name: string(dialect)}
	switch request.Kind {
	case model.KindRuntimeCode:
		machine.InRuntime().Eval(source)
	case model.KindFileEdit:
		if c := machine.Start(nil, request.OwnGroup); request.Delete {
			c.Remove(request.Path)
		} else {
			c.WriteFile(request.Path, engine.Text(request.Text))
		}
	case model.KindSignal:
		c, pid := machine.Start([]string{"kill"}, request.OwnGroup), strconv.Itoa(request.PID)
		signal, valid := c.ParseSignal(cmp.Or(request.Signal, "TERM"))
		if !valid {
			signal = model.UnknownSignal
		}
		c.ReportPIDs(engine.Hit{Signal: signal, Words: "kill -s " + signal + " " + pid}, pid)
	default:
		if machine.Persistent != nil {
			machine.Resume().Eval(source)
			return
		}
		if shellArgv == nil {
			shellArgv = []string{string(dialect), "-c", request.Text}
		}
		machine.Start(shellArgv, request.OwnGroup).Eval(source)
	}
}

// ErrMemory, as the cause with which an analysis's context is cancelled, says that memory ran out rather than time.
var ErrMemory = engine.ErrMemory
