// Package guard decides whether something an AI agent is about to do would end the runtime that runs it.
//
// A runtime calls [Check] before each command, and on a denial gives the decision's Reason to the model
// instead of running it. The guard works out which live processes the command would hit; it never runs
// the command. It does not see what compiled programs do, nor anything that changes after the check.
package guard

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/rego"
)

// Options configure a Guard. The zero value suits a runtime that embeds it. No option lifts a built-in rule.
type Options struct {
	// Caller says which process is the runtime when a request has no RuntimePID.
	Caller Caller

	// Profiles describe agent runtimes, so that their companions, tasks and peers are recognised.
	Profiles []Profile

	// ConfigDir replaces the user's configuration directory. The machine-wide one is always read.
	ConfigDir string

	// LogDir replaces the user's state directory, and NoLog keeps the guard from writing at all.
	LogDir string
	NoLog  bool

	// Snapshot is a recorded process table, as `guardctl tree --json` prints it, to judge against instead of the live one.
	Snapshot []byte
}

// A Guard judges requests. It is safe for concurrent use, and follows changes to its configuration and policy.
type Guard struct {
	inspector *inspect.Inspector
	log       *decisionlog.Log // nil when off

	mu     sync.Mutex
	policy *loadedPolicy
}

// A loadedPolicy is the policy as it was at one moment.
type loadedPolicy struct {
	*rego.Evaluator
	added  []config.Policy
	digest string
}

// New returns a guard. It reads nothing until the first check.
func New(options Options) *Guard {
	dirs := config.Dirs()
	if options.ConfigDir != "" {
		dirs = slices.DeleteFunc(dirs, func(d config.Dir) bool { return d.Scope == config.User })
		dirs = append(dirs, config.Dir{Scope: config.User, Path: options.ConfigDir})
	}
	return newGuard(options, dirs)
}

func newGuard(options Options, dirs []config.Dir) *Guard {
	var g Guard
	if !options.NoLog {
		g.log = &decisionlog.Log{Dir: options.LogDir}
	}
	g.inspector = inspect.New(inspect.Options{
		Caller:   options.Caller,
		Profiles: slices.Clone(options.Profiles),
		Dirs:     dirs,
		Snapshot: slices.Clone(options.Snapshot),
		Log:      g.log,

		// A search of the process table is slow and usually ends in a verdict, so compile meanwhile.
		BeforeSweep: sync.OnceFunc(func() { go rego.Prepare() }),
	})
	return &g
}

var standard = sync.OnceValue(func() *Guard { return New(Options{}) })

// Check judges a request on behalf of this process, with the user's configuration and log.
func Check(ctx context.Context, request Request) Decision { return standard().Check(ctx, request) }

// Check judges a request. It always reaches a verdict: whatever goes wrong is among the decision's
// Gaps, Failures or Warnings. A decision with an effect, a gap or a failure is logged.
//
// A check that has not finished when ctx ends is a denial. If ctx has no deadline, it gets one of 55 seconds.
func (g *Guard) Check(ctx context.Context, request Request) Decision {
	if _, bounded := ctx.Deadline(); !bounded {
		limit, _ := model.TimeLimits(0)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	found := g.inspector.Inspect(ctx, request)
	return found.Settle(g.decide(ctx, found))
}

// Unreadable refuses and logs a payload that could not be made into a request, for the given cause.
// The request holds whatever is known of it.
func (g *Guard) Unreadable(ctx context.Context, request Request, cause error) Decision {
	request.Text, _, _ = strings.Cut(request.Text, `"env"`) // the text may be a raw payload, and no environment is logged
	return g.decide(ctx, inspect.Unreadable(request, cause))
}

func (g *Guard) decide(ctx context.Context, found inspect.Findings) Decision {
	d := found.Decision()
	if found.Quiet() {
		return d
	}
	policy := g.loadPolicy()
	result := policy.Judge(ctx, inputOf(found))
	d.Denials = result.Denials
	d.Failures = result.Failures
	if len(d.Denials) > 0 {
		d.Verdict = Deny
		g.advise(ctx, &d, found)
	}
	warnings, err := policy.Warn(ctx, inputOf(found))
	d.PolicyWarnings = warnings
	if err != nil {
		d.Warnings = append(d.Warnings, "a warn rule failed: "+err.Error())
	}
	return g.record(decisionlog.Record{
		Kind:             decisionlog.KindDecision,
		Decision:         d,
		PolicyDigest:     policy.digest,
		IgnoreBystanders: found.IgnoreBystanders,
		RuntimeFound:     d.Request.RuntimePID != 0 && found.Request.RuntimePID == 0,
	})
}

func (g *Guard) judge(ctx context.Context, found inspect.Findings) rego.Result {
	return g.loadPolicy().Judge(ctx, inputOf(found))
}

// loadPolicy reads the added policy, and keeps what was compiled unless that has changed.
func (g *Guard) loadPolicy() *loadedPolicy {
	added := config.Policies(g.inspector.Dirs(), false)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.policy == nil || !slices.EqualFunc(added, g.policy.added, samePolicy) {
		g.policy = &loadedPolicy{rego.New(added), added, config.Digest(added)}
	}
	return g.policy
}

func inputOf(found inspect.Findings) rego.Input {
	return rego.Input{
		Request: found.Request, Effects: found.Effects, Gaps: found.Gaps, Failures: found.Failures,
		IgnoreBystanders: found.IgnoreBystanders,
	}
}

func samePolicy(a, b config.Policy) bool {
	return a.Err == nil && b.Err == nil && a.Dir == b.Dir && slices.Equal(a.Sources, b.Sources) && bytes.Equal(a.Data, b.Data)
}

// record logs a decision. Only one that is in the log gets an ID, and points its reader there.
func (g *Guard) record(r decisionlog.Record) Decision {
	d := r.Decision
	if g.log == nil {
		return d
	}
	r.ID = decisionlog.NewID()
	if d.Denied() {
		r.Reason += " Details: guardctl explain --id " + r.ID
	}
	if err := g.log.Append(r); err != nil {
		d.Warnings = append(d.Warnings, err.Error())
		return d
	}
	return r.Decision
}
