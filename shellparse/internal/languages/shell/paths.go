package shell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// carried is what a path takes to a junction, beside its variables.
type carried struct {
	out    *output
	status engine.Status
}

// A junction also knows how many redirections enclose it, since a jump out of one leaves its output behind.
type junction struct {
	*engine.Junction[string, variable, carried]
	redirections int
}

// someFailure is a status known only not to be zero. `$?` then may be any other number.
const someFailure engine.Status = 256

// domain tells the engine how a shell's variables join and widen.
type domain struct{ *shell }

func (d domain) Present(name string) variable { return d.get(name) }

func (domain) Join(a, b variable) variable { return a.or(b) }

func (domain) JoinCarried(a, b carried) carried {
	return carried{a.out.or(b.out), a.status.Or(b.status)}
}

func (d domain) Changed(name string, old variable) bool {
	return name != jobsKey && name != lastJobKey && !slices.EqualFunc(old.bindings, d.get(name).bindings, binding.equal)
}

func (d domain) Widen(name string, _ variable, unknown string) variable {
	v := d.get(name)
	latest := v.bindings[len(v.bindings)-1]
	if !isName(name) && name != argsKey || d.vars.OnlyOwnPIDs(strings.Join(latest.values, " ")) {
		return v
	}
	return v.or(variable{bindings: []binding{scalar(unknown)}})
}

func (s *shell) newJunction() junction { return junction{s.vars.Junction(), len(s.outer)} }

func (s *shell) carriedTo(j junction) carried {
	if j.redirections < len(s.outer) {
		return carried{s.outer[j.redirections], s.status}
	}
	return carried{s.out, s.status}
}

func (s *shell) carryOn(from carried) {
	s.out = from.out
	s.status = from.status
}

func (s *shell) send(j junction) { s.vars.Send(j.Junction, s.carriedTo(j)) }

func (s *shell) jump(j junction) { s.vars.Jump(j.Junction, s.carriedTo(j)) }

func (s *shell) land(j junction) { s.carryOn(s.vars.Land(j.Junction, s.carriedTo(j))) }

// either evaluates n paths of which one will be taken.
func (s *shell) either(c engine.Context, n int, path func(i int)) {
	if s.vars.Ended() {
		return
	}
	before := carried{s.out, s.status}
	s.carryOn(s.vars.Fork(c, n, func(i int) carried {
		s.carryOn(before)
		path(i)
		return carried{s.out, s.status}
	}))
}

// branch evaluates whichever sides the present status allows.
func (s *shell) branch(c engine.Context, onSuccess, onFailure func()) {
	statuses := []engine.Status{s.status}
	if s.status == engine.Undecided {
		statuses = []engine.Status{engine.Success, someFailure}
	}
	each(s, c, statuses, func(status engine.Status) {
		s.status = status
		if status == engine.Success {
			onSuccess()
		} else {
			onFailure()
		}
	})
}

// maybe evaluates a path that need not be taken.
func (s *shell) maybe(c engine.Context, path func()) {
	s.either(c, 2, func(i int) {
		if i == 1 {
			path()
		}
	})
}

// each evaluates one path for each alternative.
func each[T any](s *shell, c engine.Context, alternatives []T, path func(T)) {
	s.either(c, len(alternatives), func(i int) { path(alternatives[i]) })
}
