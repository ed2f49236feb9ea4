package daemons

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const systemctlOptions = "h,help version user system global H,host= M,machine= t,type= state= p,property= P= value now dry-run " +
	"s,signal= kill-whom,kill-who= kill-value= job-mode= what= root= image= n,lines= o,output= when= message= preset-mode= " +
	"boot-loader-menu= boot-loader-entry= reboot-argument= timestamp= check-inhibitors= drop-in="

// A manager is one systemd instance, as a call addresses it.
type manager struct {
	engine.Call
	uid string // empty for the system's
}

func systemctl(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, systemctlOptions)
	if o.Has("h", "version", "dry-run", "root", "image", "global") || !c.StaysHere(o) {
		return engine.Unmodelled()
	}
	m := manager{Call: c}
	if o.Has("user") {
		user := c.Self.User()
		if named, _, ok := strings.Cut(o.Value("M"), "@"); ok && named != "" {
			user = named
		}
		m.uid = userID(c, user)
	}
	switch verb, units := engine.Shift(o.Operands); verb {
	case "stop", "restart", "try-restart", "condrestart", "condstop", "force-reload",
		"reload-or-restart", "try-reload-or-restart", "reload-or-try-restart", "freeze":
		m.stop(units...)
		m.start(verb == "restart", units)
	case "kill":
		if !harmless(c, o.Value("s")) && o.Value("kill-whom") != "control" {
			m.stop(units...)
		}
	case "disable", "mask":
		if o.Has("now") {
			m.stop(units...)
		}
	case "set-property":
		if len(units) > 1 && slices.ContainsFunc(units[1:], isLimit) {
			m.stop(units[0])
		}
	case "start":
		m.start(true, units)
	case "isolate":
		m.isolate(units)
	case "reboot", "poweroff", "halt", "kexec", "soft-reboot", "rescue", "emergency", "exit", "switch-root":
		if when := o.Value("when"); when != "cancel" && when != "show" {
			m.end()
		}
	case "show":
		return m.show(o, units)
	}
	return engine.Unmodelled()
}

// userID returns the number of a user who owns a protected process, or else the name, which matches no manager.
func userID(c engine.Call, user string) string {
	for _, p := range c.Processes().Protected("", func(p *topology.Process) bool { return p.OwnedBy(user) }) {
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

func isLimit(property string) bool {
	name, value, _ := strings.Cut(property, "=")
	return slices.Contains([]string{"MemoryMax", "MemoryHigh", "MemoryLimit", "TasksMax", "CPUQuota"}, name) && value != "" && value != "infinity"
}

func (m manager) unit(name string) topology.Unit {
	if !engine.IsListed(path.Ext(name), ".service,.scope,.slice,.target,.socket,.timer,.mount,.path") && !strings.ContainsAny(name, "*?[") {
		name += ".service"
	}
	return topology.Unit{Pattern: name, Manager: m.uid}
}

func (m manager) stop(names ...string) {
	for _, name := range names {
		unit := m.unit(name)
		if unit.Pattern == "gdm3.service" { // Debian's alias
			m.stop("gdm")
		}
		m.Stop(model.ByUnit, name, m.Processes().ByUnit(unit))
		endDesktopIf(m.Call, m.holdsDesktop(unit.Pattern))
	}
}

// start knows the targets that end everything else.
func (m manager) start(starts bool, names []string) {
	for _, name := range names {
		target, isTarget := strings.CutSuffix(name, ".target")
		if starts && isTarget && engine.IsListed(target, "reboot,poweroff,halt,kexec,soft-reboot,shutdown,exit,ctrl-alt-del,runlevel0,runlevel6") {
			m.end()
		}
		endDesktopIf(m.Call, starts && m.uid != "" && name == "gnome-session-shutdown.target")
	}
}

func (m manager) isolate(names []string) {
	name, _ := engine.Shift(names)
	switch target := strings.TrimSuffix(name, ".target"); target {
	case "rescue", "emergency", "runlevel1", "basic", "sysinit":
		m.end()
	case "multi-user", "runlevel3":
		m.stop(strings.Split(displayManagerUnits+",display-manager", ",")...)
	default:
		m.start(true, []string{target + ".target"})
	}
}

// end stops the manager with all its units.
func (m manager) end() {
	if m.uid == "" {
		powerIf(m.Call, true)
		return
	}
	manager{Call: m.Call}.stop("user@" + m.uid + ".service")
}

// show answers only the question that feeds a kill.
func (m manager) show(o engine.Options, names []string) engine.Result {
	property := strings.Join(append(o.Values("p"), o.Values("P")...), ",")
	if m.Unread || len(names) != 1 || !engine.Known(names[0]) || property != "MainPID" && property != "ExecMainPID" {
		return engine.Unmodelled()
	}
	view, pid := m.Processes(), 0
	if main := view.MainProcess(m.unit(names[0])); main != nil {
		pid = main.PID()
		m.Listed([]topology.Match{{Process: main, Why: "it is the main process of " + names[0]}})
	} else if len(view.Runtime().Units()) == 0 { // no sign of systemd
		return engine.Unmodelled()
	}
	if o.Has("value", "P") {
		return engine.Output(strconv.Itoa(pid) + "\n")
	}
	return engine.Output(property + "=" + strconv.Itoa(pid) + "\n")
}

func service(c engine.Call) engine.Result {
	name, rest := engine.Shift(engine.ParseOptions(c.Args, "+ quiet force").Operands)
	switch verb, _ := engine.Shift(rest); verb {
	case "stop", "force-stop", "restart", "try-restart", "condrestart", "force-reload", "--full-restart":
		manager{Call: c}.stop(name)
	}
	return engine.Unmodelled()
}

func loginctl(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help version H,host= M,machine= p,property= P= s,signal= kill-whom,kill-who= n,lines= o,output=")
	verb, names := engine.Shift(o.Operands)
	if o.Has("h", "version") || !c.StaysHere(o) || strings.HasPrefix(verb, "kill-") && harmless(c, o.Value("s")) {
		return engine.Unmodelled()
	}
	switch verb {
	case "reboot", "poweroff": // elogind's
		return powerIf(c, true)
	case "terminate-session", "kill-session":
		for _, id := range names {
			c.Stop(model.BySession, id, loginSession(c, id))
		}
	case "terminate-user", "kill-user":
		for _, user := range names {
			c.Stop(model.ByUser, user, loginUser(c, user))
		}
	case "terminate-seat":
		seat := c.Inherited("XDG_SEAT")
		if seat == "" && c.Processes().Desktop() != "" {
			seat = "seat0"
		}
		if seat != "" && slices.Contains(names, seat) {
			c.Stop(model.BySession, seat, c.Processes().TheRuntime("its login session is on "+seat))
		}
	}
	return engine.Unmodelled()
}

func loginSession(c engine.Call, id string) []topology.Match {
	view, own := c.Processes(), c.Inherited("XDG_SESSION_ID")
	inOne := own != "" || view.Desktop() != "" || view.Runtime().InUnit(topology.Unit{Pattern: "session-*.scope"})
	if inOne && (id == own || id == "" || id == "self" || id == "auto") {
		return view.TheRuntime("it is in this login session")
	}
	return view.ByUnit(topology.Unit{Pattern: "session-" + id + ".scope"})
}

func loginUser(c engine.Call, user string) []topology.Match {
	user = cmp.Or(user, c.Self.User())
	view := c.Processes()
	matches := view.ByUnit(topology.Unit{Pattern: "user-" + userID(c, user) + ".slice"})
	inSystemService := view.Runtime().InUnit(topology.Unit{Pattern: "system.slice"})
	if len(matches) == 0 && view.Runtime().OwnedBy(user) && !inSystemService {
		return view.TheRuntime("it runs as " + user)
	}
	return matches
}
