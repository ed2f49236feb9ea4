package topology

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/system/systemd"
)

// ByJob selects the protected processes that end when systemd does a job on a unit, which may be one that theirs depends on.
// Where systemd cannot be asked, it selects those in the unit itself.
func (t *Table) ByJob(job systemd.Job, unit Unit) []Match {
	var matches []Match
	for _, m := range t.Protected("", func(p *Process) bool { return !t.isListenerAbove(p) }) {
		if why := t.endsWithJob(m.Process, job, unit); why != "" {
			matches = append(matches, Match{m.Process, why})
		}
	}
	return matches
}

// endsWithJob says why a job ends p, or returns "".
func (t *Table) endsWithJob(p *Process, job systemd.Job, unit Unit) string {
	if job.Ends() && p == t.Runtime() && t.runsOwnContainer(unit) {
		return "its container stops with the unit " + unit.Pattern
	}
	holder := p.holder(unit.Manager)
	if holder == "" {
		return ""
	}
	inside := ""
	if job.Ends() && p.InUnit(unit) {
		inside = "it is in the unit " + unit.Pattern
	}
	if job == systemd.Impair || inside != "" && job == systemd.Kill {
		return inside
	}
	outcome, err := t.manager(unit.Manager).Outcome(job, unit.Pattern, holder)
	switch {
	case err != nil:
		return inside
	case !outcome.Stops, outcome.OnlyPID != 0 && outcome.OnlyPID != p.PID():
		return ""
	case inside != "":
		return inside
	case job == systemd.Isolate:
		return "it is in the unit " + holder + ", which stops because " + unit.Pattern + " does not pull in " + outcome.Via
	case job == systemd.Start:
		return "it is in the unit " + holder + ", which stops because starting " + unit.Pattern + " conflicts with " + outcome.Via
	case outcome.Via == holder:
		return "it is in the unit " + holder + ", also named " + unit.Pattern
	}
	return "it is in the unit " + holder + ", which stops with " + outcome.Via
}

// holder is the innermost of a manager's units that p is in, or "".
func (p *Process) holder(manager string) string {
	for _, unit := range slices.Backward(p.Units()) {
		if unit.Manager == manager {
			return unit.Pattern
		}
	}
	return ""
}

// runsOwnContainer knows the host's units that a Docker container ends with. Its own cgroup does not show them.
func (t *Table) runsOwnContainer(unit Unit) bool {
	shim := t.containerShim()
	if unit.Manager != "" || shim == nil || !slices.Contains(shim.Argv(), "moby") {
		return false
	}
	names := []string{"docker.service", "docker.socket", "docker-" + t.Container().ID + ".scope"}
	return slices.ContainsFunc(names, func(name string) bool { return systemd.Matches(unit.Pattern, name) })
}

// ByUnit selects the protected processes in a unit.
func (t *Table) ByUnit(unit Unit) []Match {
	return t.Protected("it is in the unit "+unit.Pattern, func(p *Process) bool { return p.InUnit(unit) && !t.isListenerAbove(p) })
}

// isListenerAbove knows the listeners of sshd and cron. What they started in another unit outlives them.
func (t *Table) isListenerAbove(p *Process) bool {
	return p.PPID() == 1 && isOneOf(p.Name(), "sshd cron crond atd") && t.Runtime().Under(p.PID())
}

// MainProcess returns the oldest process of a unit, or nil.
func (t *Table) MainProcess(unit Unit) *Process {
	var main *Process
	for _, p := range t.All() {
		if p.InUnit(unit) && (main == nil || p.Started().Before(main.Started())) {
			main = p
		}
	}
	return main
}

// ManagerOf returns the number of a user who owns a protected process, or else a name that matches no manager.
func (t *Table) ManagerOf(user string) string {
	for _, p := range t.Protected("", func(p *Process) bool { return p.OwnedBy(user) }) {
		if ids := p.IDs(); ids != nil {
			return strconv.Itoa(ids.UID)
		}
		for _, unit := range p.Units() { // a snapshot may lack the numbers
			if uid, ok := strings.CutPrefix(unit.Pattern, "user-"); ok {
				return strings.TrimSuffix(uid, ".slice")
			}
		}
	}
	return "user " + user
}

// ByLogout selects the protected processes that end with all of a user's sessions.
func (t *Table) ByLogout(user string) []Match {
	matches := t.ByUnit(Unit{Pattern: "user-" + t.ManagerOf(user) + ".slice"})
	if len(matches) == 0 && t.Runtime().OwnedBy(user) && !t.Runtime().InUnit(Unit{Pattern: "system.slice"}) {
		return t.TheRuntime("it runs as " + user)
	}
	return matches
}

// ByLinger selects the protected processes that run only because their user's manager may outlast the last login.
func (t *Table) ByLinger(user string) []Match {
	uid := t.ManagerOf(user)
	manager := Unit{Pattern: "user@" + uid + ".service"}
	matches := t.Protected("it is in the unit "+manager.Pattern+", and "+user+" is not logged in", func(p *Process) bool { return p.InUnit(manager) })
	isLoggedIn := func(p *Process) bool {
		return p.InUnit(Unit{Pattern: "user-" + uid + ".slice"}) && p.InUnit(Unit{Pattern: "session-*.scope"})
	}
	if len(matches) == 0 || slices.ContainsFunc(t.All(), isLoggedIn) {
		return nil
	}
	return matches
}

// LoginID is the ID of the login session whose scope holds the runtime, or "".
func (t *Table) LoginID() string {
	id, inSession := strings.CutPrefix(t.Runtime().holder(""), "session-")
	if !inSession {
		return ""
	}
	return strings.TrimSuffix(id, ".scope")
}

// LoginListing is as much of `loginctl list-sessions` as is known: the runtime's own line, without its seat or terminal.
func (t *Table) LoginListing(withHeading bool) string {
	listing := ""
	if withHeading {
		listing = "SESSION UID USER\n"
	}
	if id := cmp.Or(t.LoginID(), t.inherited("XDG_SESSION_ID")); id != "" {
		user := t.Runtime().User()
		listing += id + " " + t.ManagerOf(user) + " " + user + "\n"
	}
	return listing
}
