// Package inspect is the half of a decision that needs no policy: it checks a request, loads the
// configuration and finds the effects. It does not link OPA, so a small program can use it to answer
// requests that have nothing to judge, and always agree with the guard.
package inspect

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/guardctl/guardctl/internal/app/tamper"
	exposed "github.com/guardctl/guardctl/internal/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/shellstate"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// configLife is how long a loaded configuration is used before the files are read again.
const configLife = time.Second

// Caller says which process is the runtime when a request names none.
type Caller = exposed.Caller

// The callers.
const (
	InProcess Caller = iota // this process
	Hook                    // the one that started this process, past any short-lived shells
	Child                   // this process's parent
	Server                  // the same, for `guardctl serve`, which does a hook's work and stays
)

// isHook reports whether this process exists only to answer a runtime.
func isHook(c Caller) bool { return c == Hook || c == Server }

// Options configure an Inspector.
type Options struct {
	Caller   Caller
	Profiles []model.Profile
	Dirs     []config.Dir     // config.Dirs when nil
	Snapshot []byte           // the live table when nil
	Log      *decisionlog.Log // beside it a Hook notes that it fired, and shells keep their state; nothing is written when nil

	// Watcher, if set, is the guardctl that is started as the watcher of the sessions that call.
	Watcher string

	// Later, if set, is given the calls to the watcher and the kernel service, to make where their waiting cannot cost a verdict.
	Later func(func())

	// BeforeSweep, if set, is called before all processes are listed.
	BeforeSweep func()

	// OnEffect, if set, is called whenever an effect has just been found.
	OnEffect func()
}

// An Inspector is safe for concurrent use.
type Inspector struct {
	options Options
	config  atomic.Pointer[loadedConfig]
	shells  shellstate.Store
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
	in := &Inspector{options: options}
	if options.Log == nil {
		in.shells.InMemory = true
	} else {
		in.shells.Dir = options.Log.Dir
	}
	return in
}

// Dirs lists the directories that configure it.
func (in *Inspector) Dirs() []config.Dir { return in.options.Dirs }

// Inspect finds what a request would do. When ctx ends it returns what was found by then, with a gap.
func (in *Inspector) Inspect(ctx context.Context, request model.Request) Findings {
	request, err := normalise(request)
	if err != nil {
		in.markFired(request)
		return Unreadable(request, err)
	}
	request.Env = maps.Clone(request.Env) // an analysis that is given up may outlive the call

	var outOfMemory func() bool
	if isHook(in.options.Caller) {
		outOfMemory = heapIsFull
	}
	if in.options.Caller == Server { // it must see the files as a new hook would
		in.config.Store(nil)
	}
	analyse := func(ctx context.Context, found func(model.Effect)) Findings { return in.analyse(ctx, request, found) }
	f := supervise(ctx, request, analyse, outOfMemory)
	f.fillLists()
	f.noteSession = in.sessionNoter(f)
	if !f.Quiet() && f.Request.Dir == "" {
		f.Request.Dir, _ = os.Getwd()
	}
	return f
}

// Reinspect finds what another request would do among the processes that an inspection has already read.
// It is for advice that may never run, so it stores nothing.
func (in *Inspector) Reinspect(ctx context.Context, request model.Request, table *topology.Table) Findings {
	analyse := func(ctx context.Context, found func(model.Effect)) Findings {
		return in.analyseAmong(ctx, request, table, found)
	}
	f := supervise(ctx, request, analyse, nil)
	f.fillLists()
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

func (in *Inspector) analyse(ctx context.Context, request model.Request, found func(model.Effect)) Findings {
	table, err := in.table(request, in.loadConfig())
	if err != nil {
		return Unreadable(request, err)
	}
	return in.analyseAmong(ctx, request, table, found)
}

func (in *Inspector) analyseAmong(ctx context.Context, request model.Request, table *topology.Table, found func(model.Effect)) Findings {
	settings := in.loadConfig()
	shell, warnings := in.resumeShell(&request, table)
	report := in.analyseInEachShell(ctx, request, shellparse.Options{
		Processes:    table,
		Wrappers:     settings.Wrappers,
		StopCommands: settings.StopCommands,
		Guarded:      &tamper.Watch{Request: request, Profiles: in.profilesOf(request), Dirs: in.options.Dirs, Program: in.options.Caller != InProcess},
		ShellStays:   in.shellStays(request, table),
		Persistent:   shell.Persistent,
		Found: func(effect model.Effect) {
			found(effect)
			if in.options.OnEffect != nil {
				in.options.OnEffect()
			}
		},
	})
	f := Findings{Request: request, Effects: report.Effects, Gaps: report.Gaps, Failures: report.Failures, Processes: table}
	f.Warnings = warnings
	f.IgnoreBystanders = !settings.SparesBystanders()
	f.Trails = report.Trails
	f.keepShellState = shell.keep
	for _, err := range settings.Warnings() {
		if len(f.Effects) > 0 { // once in a while is enough, and it costs an ordinary command nothing
			f.Warnings = append(f.Warnings, err.Error())
		}
	}
	for _, err := range settings.Errors {
		if len(f.Effects) == 0 {
			f.Warnings = append(f.Warnings, "commands that affect processes are refused until this is fixed: "+err.Error())
		} else {
			f.Failures = append(f.Failures, model.Failure{Kind: model.FailConfig, Message: err.Error()})
		}
	}
	return f
}

// profilesOf returns the profile of a request's runtime, and of those whose hooks it loads.
// A person who asks without naming one may mean any.
func (in *Inspector) profilesOf(request model.Request) []model.Profile {
	all := in.options.Profiles
	if i := slices.IndexFunc(all, func(p model.Profile) bool { return p.Name == request.Runtime }); i >= 0 {
		related := all[i : i+1 : i+1]
		for _, other := range all {
			if slices.Contains(all[i].Borrows, other.Name) {
				related = append(related, other)
			}
		}
		return related
	}
	if in.options.Caller == Child {
		return all
	}
	return nil
}
