package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// analyseInEachShell reports all that a request could do in any shell that the runtime may give it to.
func (in *Inspector) analyseInEachShell(ctx context.Context, request model.Request, options shellparse.Options) shellparse.Report {
	options.IsRuntime = func(program string) bool {
		return slices.ContainsFunc(in.options.Profiles, func(p model.Profile) bool { return model.IsCalled(p, program) })
	}
	var reports []shellparse.Report
	for _, shell := range in.shellsFor(request, options.Processes) {
		request.Dialect = shell.Dialect
		inShell := options
		inShell.ShellArgv = shell.Argv
		inShell.ShellStays = options.ShellStays || shell.Stays
		reports = append(reports, shellparse.Analyze(ctx, request, inShell))
	}
	return combine(reports)
}

// shellsFor returns all the runtime's possible shells if the request has the likeliest one's dialect, and else one in its own.
func (in *Inspector) shellsFor(request model.Request, table *topology.Table) []model.Shell {
	var shells []model.Shell
	if profile := in.profileOfShell(request, table); profile.Shells != nil && request.Kind == model.KindShell && request.ShellPID == 0 {
		shells = profile.Shells(model.ShellCall{
			Tool: request.Tool, Text: request.Text, Dir: request.Dir,
			OS: table.OS(), Getenv: environment(request, table),
		})
	}
	switch at := slices.IndexFunc(shells, func(s model.Shell) bool { return s.Dialect == request.Dialect }); at {
	case -1:
		return []model.Shell{{Dialect: request.Dialect}}
	case 0:
		return shells
	default:
		return shells[at : at+1]
	}
}

// profileOfShell returns the request's runtime. An agent that asks from its own shell need not name itself.
func (in *Inspector) profileOfShell(request model.Request, table *topology.Table) model.Profile {
	mayGuess := request.Runtime == "" && in.options.Caller == Child && !table.Recorded()
	for _, profile := range in.options.Profiles {
		if profile.Name == request.Runtime || mayGuess && isMarkedBy(profile, environment(request, table)) {
			return profile
		}
	}
	return model.Profile{}
}

// shellStays reports whether the runtime has its shell run more after the command. It goes by the mark on the
// command's environment and not by the request's runtime, since other runtimes speak the same protocol.
func (in *Inspector) shellStays(request model.Request, table *topology.Table) bool {
	return slices.ContainsFunc(in.options.Profiles, func(p model.Profile) bool {
		return p.ShellStays && isMarkedBy(p, environment(request, table))
	})
}

func isMarkedBy(profile model.Profile, getenv func(string) string) bool {
	return slices.ContainsFunc(profile.Markers, func(marker string) bool {
		name, want, _ := strings.Cut(marker, "=")
		return getenv(name) == want
	})
}

// environment reads the variables that the command will get.
func environment(request model.Request, table *topology.Table) func(name string) string {
	return func(name string) string {
		if request.Env != nil && !table.Recorded() {
			return request.Env[name]
		}
		value, _ := table.LookupEnv(name)
		return value
	}
}

// combine takes the first reading in which the text parses, and adds what the others found.
// It is no fault that the text does not parse in a shell that it was not meant for.
func combine(readings []shellparse.Report) shellparse.Report {
	parsed := slices.IndexFunc(readings, func(r shellparse.Report) bool { return !slices.ContainsFunc(r.Gaps, isOwnSyntax) })
	first := max(parsed, 0)
	all := readings[first]
	for _, reading := range slices.Delete(readings, first, first+1) {
		if at := slices.IndexFunc(reading.Gaps, isOwnSyntax); at >= 0 {
			message := reading.Gaps[at].Message
			reading.Gaps = slices.Delete(reading.Gaps, at, at+1)
			reading.Failures = slices.DeleteFunc(reading.Failures, func(f model.Failure) bool { return f.Message == message })
		}
		all.Effects = appendNew(all.Effects, reading.Effects, sameEffect)
		all.Gaps = appendNew(all.Gaps, reading.Gaps, sameGap)
		all.Failures = appendNew(all.Failures, reading.Failures, func(a, b model.Failure) bool { return a == b })
	}
	return all
}

// isOwnSyntax is true of the command's own text, and not of code that it hands to another program.
func isOwnSyntax(gap model.Gap) bool { return gap.Cause == model.GapSyntax && len(gap.Route) == 0 }

func appendNew[T any](known, more []T, same func(a, b T) bool) []T {
	earlier := known
	for _, item := range more {
		if !slices.ContainsFunc(earlier, func(old T) bool { return same(old, item) }) {
			known = append(known, item)
		}
	}
	return known
}

func sameGap(a, b model.Gap) bool {
	return a.Cause == b.Cause && a.Message == b.Message && a.Origin == b.Origin && a.NamesKill == b.NamesKill
}

// sameEffect overlooks the made-up PIDs, which differ between readings.
func sameEffect(a, b model.Effect) bool {
	sameTarget := func(a, b model.Target) bool {
		return (a.PID == b.PID || a.Planned && b.Planned) && a.Role == b.Role && a.Swept == b.Swept
	}
	sameCall := a.Action == b.Action && a.Signal == b.Signal && a.Words == b.Words && a.Origin == b.Origin
	return sameCall && a.Resolved == b.Resolved && a.WorkFollows == b.WorkFollows && slices.EqualFunc(a.Targets, b.Targets, sameTarget)
}
