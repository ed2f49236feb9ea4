package systemd

import (
	"errors"
	"slices"
)

// A Job is what a request does to a unit.
type Job int

// The jobs. A restart is a Stop and a Start.
const (
	Stop   Job = iota
	Reload     // and restart, if it cannot reload
	Kill
	Impair // freeze or starve, which reaches no other unit
	Start
	Isolate
)

// Ends reports whether the job is aimed against the unit that it names.
func (j Job) Ends() bool { return j != Start && j != Isolate }

// A Manager describes units by name, in order.
type Manager func(names []string) ([]Unit, error)

// An Outcome is what a job does to a unit that holds processes.
type Outcome struct {
	Stops bool
	Via   string // the unit that the job stops first

	// OnlyPID is set when the stop ends that process and leaves the unit's others running.
	OnlyPID int
}

func (u Unit) is(pattern string) bool {
	return slices.ContainsFunc(u.Names, func(name string) bool { return Matches(pattern, name) })
}

func (u Unit) isAmong(names []string) bool {
	return slices.ContainsFunc(u.Names, func(name string) bool { return slices.Contains(names, name) })
}

// Outcome says what becomes of the running unit holder, when a job is done on a name or a glob.
func (m Manager) Outcome(job Job, target, holder string) (Outcome, error) {
	needed, err := m.walk(holder, func(u Unit) []string { return u.StopsWith })
	if err != nil {
		return Outcome{}, err
	}
	own := needed[0]
	if !own.Active {
		return Outcome{}, errors.New("this manager does not run " + holder)
	}
	if job == Kill && own.is(target) {
		return Outcome{Stops: true, Via: holder}, nil
	}
	isStopped, err := m.stoppedBy(job, target, needed)
	if err != nil {
		return Outcome{}, err
	}
	at := slices.IndexFunc(needed, isStopped)
	if at < 0 {
		return Outcome{}, nil
	}
	outcome := Outcome{Stops: true, Via: needed[at].Names[0]}
	if own.KillMode == "process" {
		outcome.OnlyPID = own.MainPID
	}
	return outcome, nil
}

// stoppedBy returns a test for those of some units that a job stops directly.
func (m Manager) stoppedBy(job Job, target string, units []Unit) (func(Unit) bool, error) {
	switch job {
	case Kill:
		bound := collect(units, func(u Unit) []string { return u.BindsTo })
		return func(u Unit) bool { return u.is(target) && u.isAmong(bound) }, nil
	case Start:
		started, err := m.walk(target, pulledInUnlessActive)
		rivals := collect(started, func(u Unit) []string { return u.Conflicts })
		return func(u Unit) bool { return u.Active && u.isAmong(rivals) }, err
	case Isolate:
		started, err := m.walk(target, func(u Unit) []string { return u.PullsIn })
		kept := collect(started, func(u Unit) []string { return u.Names })
		return func(u Unit) bool {
			isTriggered := slices.ContainsFunc(u.TriggeredBy, func(name string) bool { return slices.Contains(kept, name) })
			return started[0].AllowIsolate && u.Active && !u.IgnoreOnIsolate && !u.isAmong(kept) && !isTriggered
		}, err
	}
	return func(u Unit) bool { return u.is(target) && u.CanStop && (job != Reload || !u.CanReload) }, nil
}

// pulledInUnlessActive saves reading the whole boot sequence, which nearly every unit pulls in.
func pulledInUnlessActive(u Unit) []string {
	if u.Active {
		return nil
	}
	return u.PullsIn
}

// walk returns a unit and all that can be reached from it, nearest first. It asks once for each distance.
func (m Manager) walk(start string, next func(Unit) []string) ([]Unit, error) {
	if !isName(start) {
		return nil, errors.New("not the name of one unit: " + start)
	}
	var reached []Unit
	seen := map[string]bool{start: true}
	for names := []string{start}; len(names) > 0; {
		units, err := m(names)
		if err != nil {
			return nil, err
		}
		reached = append(reached, units...)
		names = nil
		for _, name := range collect(units, next) {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return reached, nil
}

func collect(units []Unit, list func(Unit) []string) []string {
	var names []string
	for _, u := range units {
		names = append(names, list(u)...)
	}
	return names
}
