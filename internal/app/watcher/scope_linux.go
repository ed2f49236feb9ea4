package watcher

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/systool"
	"github.com/guardctl/guardctl/topology"
)

const systemdLimit = 10 * time.Second

// unitOf returns the service or scope that holds a process. Its pattern is empty if there is none.
func unitOf(p *topology.Process) topology.Unit {
	units := p.Units()
	if len(units) == 0 || path.Ext(units[len(units)-1].Pattern) == ".slice" {
		return topology.Unit{}
	}
	return units[len(units)-1]
}

func isOfOwnManager(unit topology.Unit) bool { return unit.Manager == strconv.Itoa(os.Getuid()) }

// canShelter excludes the system's units, which may confine what is in them, and a unit whose limits a job would escape.
func (m *linuxMachine) canShelter(runtime *topology.Process) bool {
	own, _ := m.cgroupOf(runtime.PID())
	if !isOfOwnManager(unitOf(runtime)) || own.isLegacy || systool.Find("busctl") == "" {
		return false
	}
	for ; strings.Contains(own.cgroup, "/user@") && !strings.HasPrefix(path.Base(own.cgroup), "user@"); own.cgroup = path.Dir(own.cgroup) {
		for _, file := range []string{"memory.max", "memory.high", "cpu.max"} {
			if limit := m.text(own, file); limit != "" && !strings.HasPrefix(limit, "max") {
				return false
			}
		}
	}
	return true
}

// shelter ties the new scope to the runtime's unit, so that the tasks still end when they would have.
func (m *linuxMachine) shelter(runtime *topology.Process, tasks []model.ProcessID) {
	if !m.canShelter(runtime) {
		return
	}
	unit := unitOf(runtime).Pattern
	tie := "PartOf" // a scope that merely runs empty stops nothing
	if path.Ext(unit) == ".service" {
		tie = "BindsTo"
	}
	m.scopes++
	go startScope(fmt.Sprintf("guardctl-job-%d-%d.scope", os.Getpid(), m.scopes), tasks, []string{tie, "as", "1", unit}, []string{"After", "as", "1", unit})
}

// leaveUnit keeps the watcher from ending with the terminal or the unit of the agent that happened to start it.
func (m *linuxMachine) leaveUnit() {
	self := topology.Live(topology.Options{}).Get(os.Getpid())
	if self != nil && isOfOwnManager(unitOf(self)) {
		go startScope(fmt.Sprintf("guardctl-watcher-%d.scope", self.PID()), []model.ProcessID{self.ID()})
	}
}

// startScope asks the user's systemd to move processes into a new scope. If it cannot, they stay where they are.
func startScope(name string, members []model.ProcessID, properties ...[]string) {
	const attempts = 5 // systemd refuses them all if one has just ended
	for range attempts {
		members = terminate.Living(members)
		if len(members) == 0 || requestScope(name, members, properties) == nil {
			return
		}
	}
}

func requestScope(name string, members []model.ProcessID, properties [][]string) error {
	pids := []string{"PIDs", "au", strconv.Itoa(len(members))}
	for _, member := range members {
		pids = append(pids, strconv.Itoa(member.PID))
	}
	properties = append(properties, pids, []string{"CollectMode", "s", "inactive-or-failed"})
	call := []string{
		"--user", "--quiet", "call", "--", "org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
		"StartTransientUnit", "ssa(sv)a(sa(sv))", name, "fail", strconv.Itoa(len(properties)),
	}
	_, err := askSystemd("busctl", slices.Concat(call, slices.Concat(properties...), []string{"0"})...)
	return err
}

func askSystemd(tool string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), systemdLimit)
	defer cancel()
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	out, err := systool.Output(ctx, []string{"XDG_RUNTIME_DIR=" + runtimeDir}, tool, args...)
	return strings.TrimSpace(out), err
}

// Exposed returns the unit that systemd would stop, runtime and all, if one of its jobs outran the watcher and met the OOM killer.
// It reports false where there is none, or the watcher can move large jobs out of it.
func Exposed(runtime *topology.Process) (topology.Unit, bool) {
	unit := unitOf(runtime)
	if unit.Pattern == "" || new(linuxMachine).canShelter(runtime) {
		return unit, false
	}
	manager := "--system"
	if unit.Manager != "" {
		manager = "--user"
	}
	policy, _ := askSystemd("systemctl", manager, "show", "--property=OOMPolicy", "--value", "--", unit.Pattern)
	return unit, policy == "stop" || policy == "kill"
}
