// Package inspect is the half of a decision that needs no policy: it checks a request, loads the
// configuration and finds the effects. It does not link OPA, so a small program can use it to answer
// requests that have nothing to judge, and always agree with the guard.
package inspect

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/guardctl/guardctl/internal/app/tamper"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

const (
	// timeLimit is the analyser's deadline.
	timeLimit = 2 * time.Second

	// configLife is how long a loaded configuration is used before the files are read again.
	configLife = time.Second
)

// Caller says which process is the runtime when a request names none.
type Caller int

// The callers.
const (
	InProcess Caller = iota // this process
	Hook                    // the one that started this process, past any short-lived shells
	Child                   // this process's parent
)

// Options configure an Inspector.
type Options struct {
	Caller   Caller
	Profiles []model.Profile
	Dirs     []config.Dir     // config.Dirs when nil
	Snapshot []byte           // the live table when nil
	Log      *decisionlog.Log // where a Hook notes that it fired; nowhere when nil

	// BeforeSweep, if set, is called before all processes are listed.
	BeforeSweep func()
}

// An Inspector is safe for concurrent use.
type Inspector struct {
	options Options
	config  atomic.Pointer[loadedConfig]
}

type loadedConfig struct {
	config.Config
	at time.Time
}

// New returns an inspector. It reads nothing yet.
func New(options Options) *Inspector {
	if options.Dirs == nil {
		options.Dirs = config.Dirs()
	}
	return &Inspector{options: options}
}

// Dirs lists the directories that configure it.
func (in *Inspector) Dirs() []config.Dir { return in.options.Dirs }

// Findings are the facts about a request.
type Findings struct {
	Request  model.Request // with its defaults filled in
	Effects  []model.Effect
	Failures []model.Failure
	Warnings []string

	// Processes is the table that the effects refer to. It is nil if the analysis did not finish.
	Processes *topology.Table
}

// Quiet reports whether there is nothing to judge or to log. Such a request is allowed.
func (f Findings) Quiet() bool { return len(f.Effects) == 0 && len(f.Failures) == 0 }

// Inspect finds what a request would do.
func (in *Inspector) Inspect(ctx context.Context, request model.Request) Findings {
	if in.options.Caller == Hook && in.options.Log != nil {
		in.options.Log.MarkFired(request.Runtime)
	}
	request, err := normalise(request)
	if err != nil {
		return Unreadable(request, err)
	}

	settings := in.loadConfig()
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var f Findings
	if in.options.Caller == InProcess {
		f = in.analyse(ctx, request, settings)
	} else {
		f = in.analyseOrGiveUp(ctx, request, settings)
	}

	for _, err := range settings.Errors {
		if len(f.Effects) == 0 {
			f.Warnings = append(f.Warnings, "commands that affect processes are refused until this is fixed: "+err.Error())
		} else {
			f.Failures = append(f.Failures, model.Failure{Kind: model.FailConfig, Message: err.Error()})
		}
	}
	if !f.Quiet() && f.Request.Dir == "" {
		f.Request.Dir, _ = os.Getwd()
	}
	return f
}

func (in *Inspector) loadConfig() config.Config {
	loaded := in.config.Load()
	if loaded == nil || time.Since(loaded.at) > configLife {
		loaded = &loadedConfig{config.Load(in.options.Dirs), time.Now()}
		in.config.Store(loaded)
	}
	return loaded.Config
}

func (in *Inspector) analyse(ctx context.Context, request model.Request, settings config.Config) (f Findings) {
	defer func() {
		if crash := recover(); crash != nil {
			f = unfinished(request, model.FailCrash, fmt.Sprint("the analyser crashed: ", crash))
		}
	}()
	table, err := in.table(request, settings)
	if err != nil {
		return Unreadable(request, err)
	}
	report := shellparse.Analyze(ctx, request, shellparse.Options{
		Processes:    table,
		Wrappers:     settings.Wrappers,
		StopCommands: settings.StopCommands,
		Guarded:      &tamper.Watch{Request: request, Profiles: in.profilesOf(request), Dirs: in.options.Dirs, Program: in.options.Caller != InProcess},
	})
	f = Findings{Request: request, Effects: report.Effects, Failures: report.Failures, Processes: table}
	if err := table.Err(); err != nil && !slices.ContainsFunc(f.Failures, isProcessesFailure) {
		f.Failures = append(f.Failures, model.Failure{Kind: model.FailProcesses, Message: err.Error()})
	}
	for i := range f.Effects {
		e := &f.Effects[i]
		e.Route, e.Targets = orEmpty(e.Route), orEmpty(e.Targets)
	}
	return f
}

// profilesOf returns the profile of a request's runtime. A person who asks without naming one may mean any.
func (in *Inspector) profilesOf(request model.Request) []model.Profile {
	all := in.options.Profiles
	if i := slices.IndexFunc(all, func(p model.Profile) bool { return p.Name == request.Runtime }); i >= 0 {
		return all[i : i+1]
	}
	if in.options.Caller == Child {
		return all
	}
	return nil
}

func (in *Inspector) table(request model.Request, settings config.Config) (*topology.Table, error) {
	options := topology.Options{
		RuntimePID:      request.RuntimePID,
		CalledByRuntime: in.options.Caller == Hook,
		Runtime:         request.Runtime,
		Profiles:        in.options.Profiles,
		Declared:        settings.Protect,
		Boundary:        boundaryFor(request),
		BeforeSweep:     in.options.BeforeSweep,
	}
	if in.options.Snapshot != nil {
		return topology.Load(bytes.NewReader(in.options.Snapshot), options)
	}
	if in.options.Caller == InProcess {
		options.RuntimePID = cmp.Or(options.RuntimePID, os.Getpid())
	}
	return topology.Live(options), nil
}

func unfinished(request model.Request, kind model.FailureKind, message string) Findings {
	failure := model.Failure{Kind: kind, Message: message, NamesKill: request.Kind == model.KindSignal || shellparse.NamesKill(request.Text)}
	return Findings{Request: request, Failures: []model.Failure{failure}}
}

func isProcessesFailure(f model.Failure) bool { return f.Kind == model.FailProcesses }

// orEmpty keeps null out of the JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
