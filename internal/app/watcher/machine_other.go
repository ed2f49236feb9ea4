//go:build !linux

package watcher

import (
	"runtime/debug"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

// sampledMachine is macOS or Windows, which have one pool of memory, no OOM killer to steer, and no units.
type sampledMachine struct{ anySystem }

func newMachine(system anySystem) machine { return &sampledMachine{system} }

func listen(ledger.Ledger) alarms {
	a := newAlarms()
	go ringEvery(longestWait/2, a.calls)
	return a
}

func (*sampledMachine) pools(int) []pool     { return []pool{{}} }
func (*sampledMachine) draws(int, pool) bool { return true }

// share is the footprint, which leaves out what is shared on these systems.
func (m *sampledMachine) share(pid int) uint64    { return m.footprint(pid) }
func (m *sampledMachine) resident(pid int) uint64 { return m.footprint(pid) }

func (*sampledMachine) rank(model.ProcessID, int, int)               {}
func (*sampledMachine) shelter(*topology.Process, []model.ProcessID) {}
func (*sampledMachine) settleIn()                                    { debug.FreeOSMemory() }

// Exposed reports false: only Linux has systemd.
func Exposed(*topology.Process) (topology.Unit, bool) { return topology.Unit{}, false }
