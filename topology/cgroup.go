package topology

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/system/systemd"
)

// A Unit names systemd units within one manager.
type Unit struct {
	Pattern string // a full name or a glob
	Manager string // the numeric ID of the user whose manager it is; empty for the system's
}

// cgroupPath is the process's place in a cgroup v1 hierarchy, or for "" in the unified one. It is empty if there is none.
func (p *Process) cgroupPath(controller string) string {
	for line := range strings.Lines(p.Cgroup()) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && (fields[1] == controller || slices.Contains(strings.Split(fields[1], ","), controller)) {
			return fields[2]
		}
	}
	return ""
}

// ByCgroup selects the protected processes in a cgroup or below it.
func (t *Table) ByCgroup(controller, cgroup string) []Match {
	cgroup = path.Join("/", cgroup)
	return t.Protected("it is in the cgroup "+cgroup, func(p *Process) bool {
		own := p.cgroupPath(controller)
		return own == cgroup || strings.HasPrefix(own, strings.TrimSuffix(cgroup, "/")+"/")
	})
}

// Units lists the slices and the service or scope that hold the process, outermost first, in each manager.
func (p *Process) Units() []Unit {
	cgroup := p.cgroupPath("name=systemd")
	if len(cgroup) <= 1 {
		cgroup = p.cgroupPath("")
	}
	var units []Unit
	manager := ""
	for name := range strings.SplitSeq(strings.TrimPrefix(cgroup, "/"), "/") {
		name = strings.TrimPrefix(name, "_")
		kind := path.Ext(name)
		if kind != ".slice" && kind != ".service" && kind != ".scope" {
			break
		}
		units = append(units, Unit{name, manager})
		if uid, ok := strings.CutPrefix(name, "user@"); ok && manager == "" {
			manager = strings.TrimSuffix(uid, kind)
		} else if kind != ".slice" { // what lies below was delegated, and is no unit of this manager
			break
		}
	}
	return units
}

// InUnit reports whether the process is in a unit.
func (p *Process) InUnit(unit Unit) bool {
	return slices.ContainsFunc(p.Units(), func(own Unit) bool {
		return systemd.Matches(unit.Pattern, own.Pattern) && own.Manager == unit.Manager
	})
}
