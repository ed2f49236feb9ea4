package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/topology"
)

// processProperty is nil for a name that the type lacks, and unknown for a property that the table does.
func (f frame) processProperty(p process, name string) value {
	switch name {
	case "count", "length":
		return 1.0
	case "owningprocess", "pid", "localport":
		return nil
	case "path", "executablepath":
		if name != "path" && !p.cim {
			return nil
		}
		return orNull(winsys.ExecutablePath(f.Context().Processes().Table, p.Process))
	case "commandline":
		line := p.CommandLine()
		if f.onWindows() {
			line = winsys.Join(p.Argv())
		}
		if f.desktop && !p.cim { // only a type extension gives Windows PowerShell this property
			return interp.Join(orNull(line), interp.None)
		}
		return orNull(line)
	}
	if p.cim {
		return instanceProperty(p, name)
	}
	switch name {
	case "id":
		return float64(p.PID())
	case "name", "processname":
		return p.ProcessName()
	case "starttime":
		return p.Started()
	case "parent":
		if parent := p.Parent(); parent != nil {
			return process{Process: parent}
		}
		return nil
	case "hasexited":
		return boolean(sure(!f.Context().MayBeGone(p.Process)).Not())
	case "mainmodule":
		return openRecord("", nil, "FileName", f.processProperty(p, "path"))
	case "username":
		if !f.onWindows() || strings.Contains(p.User(), `\`) {
			return p.User()
		}
		return unknown + `\` + p.User()
	case "mainwindowtitle":
		titles, known := p.Titles()
		if !f.onWindows() || known && len(titles) == 0 {
			return ""
		}
		if known {
			return interp.AnyOf(interp.Words(titles...))
		}
	case "responding":
		return boolean(sure(!f.onWindows()))
	case "processid", "parentprocessid", "parentid", "creationdate":
		return nil
	}
	return usageProperty(p, name)
}

// usageProperty gives the ends of a generous range, since use changes before the command runs.
// That settles a threshold far from it, and never an order.
func usageProperty(p process, name string) value {
	const laterSeconds = 10
	switch usage, measured := p.Usage(); {
	case !measured:
	case name == "cpu":
		return interp.Join(float64(usage.CPUMillis)/1000, float64(usage.CPUMillis)/1000+laterSeconds)
	case (name == "ws" || name == "workingset" || name == "workingset64") && usage.ResidentKiB > 0:
		return interp.Join(float64(usage.ResidentKiB)*1024/2, float64(usage.ResidentKiB)*1024*2)
	}
	return unknown
}

func instanceProperty(p process, name string) value {
	switch name {
	case "processid", "handle":
		return float64(p.PID())
	case "parentprocessid":
		return float64(p.PPID())
	case "name", "processname", "caption", "description":
		return p.ImageName()
	case "creationdate":
		return p.Started()
	case "id", "parent", "starttime":
		return nil
	}
	return unknown
}

func orNull(s string) value {
	if s == "" {
		return interp.None
	}
	return s
}

// ends reports whether the method is one that ends a process.
func (m methodCall) ends() bool {
	return m.name == "kill" || m.name == "terminate" || m.name == "invokemethod" && strings.EqualFold(m.flat(m.arg(0)), "terminate")
}

func (m methodCall) onProcess(p process) value {
	switch {
	case m.name == "closemainwindow" && m.processProperty(p, "mainwindowtitle") == "":
		return false
	case m.ends(), m.name == "delete" && p.cim, m.name == "closemainwindow" && m.onWindows():
		victims := interp.Words(p)
		if m.name == "kill" && m.truth(m.arg(0)).MaySucceed() {
			for _, below := range m.Context().Processes().Descendants(p.Process) {
				victims = append(victims, item{Value: process{Process: below.Process}})
			}
		}
		m.terminate(m.words, victims)
		return nil
	case m.name == "getowner":
		return interp.NewRecord("User", winsys.Account(p.User()), "Domain", unknown)
	}
	return m.onOther(p)
}

// processStatic has the static methods of System.Diagnostics.Process.
func (m methodCall) processStatic() value {
	switch m.name {
	case "getcurrentprocess":
		return process{Process: m.Context().Self}
	case "getprocessbyid":
		return m.byID(m.Context().Processes(), m.arg(0))
	case "getprocesses":
		return array(m.named("*"))
	case "getprocessesbyname":
		return array(m.named(m.strings(m.arg(0))...))
	case "start":
		return m.startWith(m.arg(0), m.arg(1))
	}
	return unknown
}

// consoleCall has the two console functions of kernel32, under whatever type Add-Type has given them.
func (m methodCall) consoleCall() value {
	if m.name == "attachconsole" {
		m.SetState(m.session, "console", m.arg(0))
		return unknown
	}
	event := winsys.ConsoleEvent{Words: m.words, Break: m.flat(m.arg(0)) == "1", Group: m.flat(m.arg(1))}
	event.Attached = m.flat(m.State(m.session, "console", nil))
	event.Report(m.Context())
	return unknown
}

// explain notes why processes are still in a pipeline, for the denial that a later kill may earn.
func (f frame) explain(items list, why string) {
	var matches []topology.Match
	for _, v := range f.leaves(items) {
		if p, ok := v.(process); ok {
			matches = append(matches, topology.Match{Process: p.Process, Why: why})
		}
	}
	f.Context().Listed(matches)
}

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill,terminate,stop-process,spps,stop-computer,restart-computer,win32shutdown"
