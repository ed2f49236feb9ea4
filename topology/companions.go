package topology

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

func (t *Table) findCompanions() []*Process {
	runtime, profile := t.Runtime(), t.kin.profile
	companions := t.drivenAgents(runtime)
	for field := range strings.SplitSeq(runtime.Env()[model.SupervisorVar], ",") {
		pid, _ := strconv.Atoi(field)
		if p := t.Get(pid); p != nil {
			companions = append(companions, p)
		}
	}
	if profile.DaemonArg == "" || !slices.Contains(runtime.Argv(), profile.DaemonArg) {
		return companions
	}
	for _, p := range t.All() {
		if p != runtime && runs(p, profile) && p.User() == runtime.User() && !slices.Contains(p.Ancestors(), runtime) {
			companions = append(companions, p)
		}
	}
	return companions
}
