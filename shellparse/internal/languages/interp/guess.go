package interp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A script that goes over all processes, and picks by a test that cannot be decided, has an unknown target: it is not
// taken to kill every one. In a file on disk, where that is no reason to deny, such a pick makes the PID unknown.

// leastSweep is the shortest list that is taken for a listing of all processes.
const leastSweep = 6

type guesses struct {
	sweeps      []sweep
	assignments int // so far
	newestRead  int // the latest assignment whose value the present condition has read
	conditions  int // under way
	inDoubt     bool
}

// A sweep is the present round of a loop that may be going over all processes.
type sweep struct {
	item  Value
	start int // the assignments before it
}

// inSweep evaluates the round for one of a loop's items.
func (m *Machine) inSweep(item Value, items int, round func()) {
	sweeps, inDoubt := m.sweeps, m.inDoubt
	if items >= leastSweep && !m.ctx.Typed() {
		m.sweeps = append(slices.Clip(sweeps), sweep{item, m.assignments})
	}
	m.inDoubt = false
	round()
	m.sweeps, m.inDoubt = sweeps, inDoubt
}

// tested evaluates a condition, and returns the latest assignment that it depends on.
func (m *Machine) tested(evaluate func()) (newestRead int) {
	outer := m.newestRead
	m.newestRead = 0
	m.conditions++
	evaluate()
	m.conditions--
	newestRead = m.newestRead
	m.newestRead = max(outer, newestRead)
	return newestRead
}

// guessing evaluates the sides of an undecided test. If that was about a sweep's item, the variables that hold its
// PID are unknown there, and stay so if a side has jumped away. Otherwise what follows does not depend on the test.
func (m *Machine) guessing(newestRead int, s *Scope, sides func() Value) Value {
	hidden := map[slot]Value{}
	for _, round := range m.sweeps {
		if newestRead > round.start {
			m.hide(round, s, hidden)
		}
	}
	waiting, assignments := m.heap.Waiting(), m.assignments
	value := sides()
	for key, old := range hidden {
		if m.heap.Waiting() == waiting && key.owner.(*Scope).assigned[key.name] <= assignments {
			m.heap.Set(key, old)
		}
	}
	return value
}

func (m *Machine) hide(round sweep, s *Scope, hidden map[slot]Value) {
	pids := m.listedPIDs(round.item, 0)
	isItsPID := func(pid int) bool { return slices.Contains(pids, pid) }
	for outside := s.Function().parent; s != outside && len(pids) > 0; s = s.parent {
		m.ctx.Spend(len(s.names) / itemsPerStep)
		for _, name := range s.names {
			key := slot{s, name}
			if s.assigned[name] > round.start && slices.ContainsFunc(m.listedPIDs(m.present(key), 0), isItsPID) {
				hidden[key] = m.present(key)
				m.heap.Set(key, Unknown)
			}
		}
	}
}

// guess is a value that was picked in an unknown way from a list of a length.
func (m *Machine) guess(v Value, length int) Value {
	if length < 2 || m.ctx.Typed() {
		return v
	}
	return Map(v, func(v Value) Value {
		if len(m.listedPIDs(v, 0)) > 0 {
			return Unknown
		}
		return v
	})
}

// listedPIDs returns the processes of a lookup that a value seems to stand for.
func (m *Machine) listedPIDs(v Value, depth int) (pids []int) {
	const numbersInLine, deepest = 2, 2
	switch v := v.(type) {
	case *Native:
		return m.listedPIDs(v.Data, depth)
	case *Object:
		items := m.Items(v)
		for i := 0; i < min(len(items), engine.MaxAlternatives) && depth < deepest; i++ {
			pids = append(pids, m.listedPIDs(items[i].Value, depth+1)...)
		}
	case string, float64:
		seen := 0
		for number := range strings.FieldsFuncSeq(m.Text(v), isNotDigit) {
			if pid, _ := strconv.Atoi(number); m.ctx.WasListed(pid) {
				pids = append(pids, pid)
			}
			seen++
			if seen == numbersInLine {
				break
			}
		}
	}
	return pids
}

func isNotDigit(r rune) bool { return r < '0' || r > '9' }
