package intrusion

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// WriteKernelFile reports what a write under /proc or /sys does to processes.
func WriteKernelFile(c engine.Context, file, text string) {
	text = strings.TrimSpace(text)
	hit := engine.Hit{Action: model.ActionStarve, Words: "write to " + file}
	if text != "" && engine.Known(text) {
		hit.Words = "echo " + engine.Quote(text) + " > " + file
	}
	if cgroup, ok := strings.CutPrefix(path.Dir(file), "/sys/fs/cgroup"); ok {
		writeCgroup(c, hit, cgroup, path.Base(file), text)
		return
	}
	parts := strings.Split(file, "/")
	if len(parts) < 3 || parts[1] != "proc" {
		return
	}
	switch name := path.Base(file); {
	case file == "/proc/sysrq-trigger":
		sysrq(c, hit, text)
	case name == "mem":
		hit.Action = model.ActionTrace
		c.ReportPIDs(hit, existing(c, parts[2])...)
	case (name == "oom_score_adj" || name == "oom_adj") && raisesOOMRank(text):
		c.ReportPIDs(hit, existing(c, parts[2])...)
	}
}

// sysrq acts on the first letter, or on all after an underscore.
func sysrq(c engine.Context, hit engine.Hit, text string) {
	letters, several := strings.CutPrefix(text, "_")
	if !several && engine.Known(text) {
		letters = text[:min(len(text), 1)]
	}
	switch {
	case !engine.Known(letters) || strings.ContainsAny(letters, "bcok"): // reboot, crash, power off, secure attention
		hit.Action, hit.By = model.ActionPower, model.ByAll
		c.Report(hit)
	case strings.ContainsAny(letters, "ei"):
		if hit.Action, hit.Signal = model.ActionSignal, "TERM"; strings.Contains(letters, "i") {
			hit.Signal = "KILL"
		}
		c.ReportPIDs(hit, "-1")
	case strings.Contains(letters, "f"): // the OOM killer chooses
		hit.Action, hit.Signal = model.ActionSignal, "KILL"
		c.ReportPIDs(hit, engine.Unknown)
	}
}

func writeCgroup(c engine.Context, hit engine.Hit, cgroup, name, text string) {
	controller, set := "", text == "1" || !engine.Known(text)
	switch name {
	case "cgroup.procs", "cgroup.threads", "tasks": // it takes on whatever limits, freeze or end that cgroup gets
		c.ReportPIDs(hit, existing(c, strings.Fields(text)...)...)
		return
	case "cgroup.kill":
		hit.Action = model.ActionTerminate
	case "cgroup.freeze":
	case "freezer.state":
		controller, set = "freezer", text == "FROZEN" || !engine.Known(text)
	case "memory.max", "memory.high", "pids.max", "cpu.max", "memory.limit_in_bytes", "cpu.cfs_quota_us":
		controller, _, _ = strings.Cut(name, ".")
		set = text != "" && text != "-1" && !strings.HasPrefix(text, "max") && engine.Known(cgroup)
	default:
		return
	}
	// Under cgroup v1 the path starts with the name of its hierarchy.
	top, below, _ := strings.Cut(strings.TrimPrefix(cgroup, "/"), "/")
	switch first, _, _ := strings.Cut(top, ","); {
	case top == "unified":
		controller, cgroup = "", below
	case controller != "" && first == controller:
		cgroup = below
	default:
		controller = ""
	}
	hit.By, hit.Value, hit.Matches = model.ByUnit, path.Join("/", cgroup), c.Processes().Outside().ByCgroup(controller, cgroup)
	if set && (len(hit.Matches) > 0 || !engine.Known(cgroup)) {
		c.Report(hit)
	}
}

// dd copies text exactly only when nothing selects or converts it.
func dd(c engine.Call) engine.Result {
	operands, exact := map[string]string{}, true
	for _, arg := range c.Args {
		name, value, ok := strings.Cut(arg, "=")
		if !ok {
			return engine.Unmodelled()
		}
		operands[name] = value
		exact = exact && (name == "if" || name == "of" || name == "bs" || name == "status")
	}
	content, status := c.ReadFile(cmp.Or(operands["if"], "/dev/stdin"))
	if !exact {
		content = engine.Text(engine.UnknownFrom(content.Alternatives()...))
	}
	file, ok := operands["of"]
	if !ok {
		return engine.Result{Out: content, Status: status.Or(engine.Success)}
	}
	c.WriteFile(file, content)
	return engine.Exit(status.Or(engine.Success))
}
