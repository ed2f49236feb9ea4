package daemons

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/systemd"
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
		m.uid = c.Processes().ManagerOf(user)
	}
	switch verb, units := engine.Shift(o.Operands); verb {
	case "stop", "try-restart", "condrestart", "condstop":
		m.do(systemd.Stop, units...)
	case "restart":
		m.do(systemd.Stop, units...)
		m.start(units...)
	case "force-reload", "reload-or-restart", "try-reload-or-restart", "reload-or-try-restart":
		m.do(systemd.Reload, units...)
	case "freeze":
		m.do(systemd.Impair, units...)
	case "kill":
		if !harmless(c, o.Value("s")) && o.Value("kill-whom") != "control" {
			m.do(systemd.Kill, units...)
		}
	case "disable", "mask":
		if o.Has("now") {
			m.do(systemd.Stop, units...)
		}
	case "set-property":
		if len(units) > 1 && slices.ContainsFunc(units[1:], systemd.IsLimit) {
			m.do(systemd.Impair, units[0])
		}
	case "start", "enable":
		if verb == "start" || o.Has("now") {
			m.start(units...)
		}
	case "isolate", "default":
		name, _ := engine.Shift(units)
		m.isolate(strings.TrimSuffix(cmp.Or(name, "default"), ".target"))
	case "reboot", "poweroff", "halt", "kexec", "soft-reboot", "rescue", "emergency", "exit", "switch-root":
		if when := o.Value("when"); when != "cancel" && when != "show" {
			m.end()
		}
	case "show":
		return m.show(o, units)
	}
	return engine.Unmodelled()
}

func (m manager) unit(name string) topology.Unit {
	return topology.Unit{Pattern: systemd.FullName(name), Manager: m.uid}
}

func (m manager) do(job systemd.Job, names ...string) {
	for _, name := range names {
		unit := m.unit(name)
		if unit.Pattern == "gdm3.service" { // Debian's alias
			m.do(job, "gdm")
		}
		m.Stop(model.ByUnit, name, m.Processes().ByJob(job, unit))
		giveUpIfUnanswered(m.Call)
		endDesktopIf(m.Call, job.Ends() && m.holdsDesktop(unit.Pattern))
	}
}

// start knows the targets that end everything else.
func (m manager) start(names ...string) {
	for _, name := range names {
		if systemd.ShutsDown(name) {
			m.end()
			continue
		}
		m.do(systemd.Start, name)
		endDesktopIf(m.Call, m.uid != "" && name == "gnome-session-shutdown.target")
	}
}

func (m manager) isolate(target string) {
	if engine.IsListed(target, "rescue,emergency,runlevel1,basic,sysinit") || systemd.ShutsDown(target+".target") {
		m.end()
		return
	}
	if target == "multi-user" || target == "runlevel3" {
		m.do(systemd.Stop, strings.Split(displayManagerUnits+",display-manager", ",")...)
	}
	m.do(systemd.Isolate, target+".target")
}

// end stops the manager with all its units.
func (m manager) end() {
	if m.uid == "" {
		powerIf(m.Call, true)
		return
	}
	manager{Call: m.Call}.do(systemd.Stop, "user@"+m.uid+".service")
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
		manager{Call: c}.do(systemd.Stop, name)
	}
	return engine.Unmodelled()
}

func loginctl(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help version H,host= M,machine= p,property= P= s,signal= kill-whom,kill-who= n,lines= o,output= j json= no-legend")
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
			c.Stop(model.ByUser, user, c.Processes().ByLogout(cmp.Or(user, c.Self.User())))
		}
	case "disable-linger":
		user, _ := engine.Shift(names)
		c.Stop(model.ByUser, user, c.Processes().ByLinger(cmp.Or(user, c.Self.User())))
	case "list-sessions", "":
		if !c.Unread && !o.Has("o", "j", "json") {
			return engine.Output(c.Processes().LoginListing(!o.Has("no-legend")) + engine.Unknown + "\n")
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
	inOne := own != "" || view.Desktop() != "" || view.LoginID() != ""
	if inOne && (id == own || id == "" || id == "self" || id == "auto") {
		return view.TheRuntime("it is in this login session")
	}
	return view.ByUnit(topology.Unit{Pattern: "session-" + id + ".scope"})
}
