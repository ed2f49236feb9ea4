package lookups

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// What is listed in /proc beside processes, and in a process's directory.
const (
	otherProcEntries = "cpuinfo,loadavg,meminfo,net,self,sys,thread-self,uptime,version"
	processEntries   = "cgroup,cmdline,comm,cwd,environ,exe,fd,oom_adj,oom_score_adj,stat,status,task"
)

// ReadKernelFile stands in for /proc. What says nothing about which processes exist and what they are is unknown, as is /sys.
func ReadKernelFile(c engine.Context, file string) engine.KernelFile {
	parts := strings.Split(file, "/")[1:]
	switch {
	case !engine.Known(file) || parts[0] != "proc":
		return unknownFile(file)
	case len(parts) == 1:
		return listProc(c)
	case len(parts) == 3 && parts[1] == "net":
		return socketTable(c, parts[2])
	case parts[1] == "self" || parts[1] == "thread-self":
		found := processFile(c, c.Self, parts[2:])
		if len(parts) == 2 {
			found.Link, found.Text = true, "/proc/"+itoa(c.Self.PID())
		}
		return found
	case !engine.IsDigits(parts[1]) && len(parts) > 2 && engine.IsListed(parts[1], otherProcEntries) && parts[1] != "net" && parts[1] != "sys":
		return missingFile()
	case !engine.IsDigits(parts[1]):
		return otherKernelFile(parts[1:])
	}
	pid, _ := strconv.Atoi(parts[1])
	owners := c.Glance().ByPID(max(pid, 1))
	if len(owners) == 0 || pid == 0 {
		return missingFile()
	}
	found := processFile(c, owners[0].Process, parts[2:])
	if found.Exists == engine.Success && c.MayBeGone(owners[0].Process) {
		found.Exists = engine.Undecided
	}
	return found
}

// otherKernelFile knows that /proc/net and /proc/sys are no processes, since patterns such as /proc/*/cmdline reach them.
func otherKernelFile(parts []string) engine.KernelFile {
	if len(parts) > 1 && (parts[0] == "net" || parts[0] == "sys") && engine.IsListed(parts[1], processEntries) || strings.ContainsAny(parts[0], "*?[") {
		return missingFile()
	}
	return unknownFile("")
}

func unknownFile(from string) engine.KernelFile {
	return engine.KernelFile{Exists: engine.Undecided, Text: engine.UnknownFrom(from)}
}

func missingFile() engine.KernelFile         { return engine.KernelFile{Exists: engine.Failure} }
func textFile(text string) engine.KernelFile { return engine.KernelFile{Text: text} }

// link is missing if its target cannot be read, or is not on record.
func link(target string) engine.KernelFile {
	return engine.KernelFile{Exists: engine.StatusOf(target != ""), Text: target, Link: true}
}

func directory(names []string) engine.KernelFile {
	slices.Sort(names)
	return engine.KernelFile{Entries: append([]string{}, names...)}
}

func listProc(c engine.Context) engine.KernelFile {
	names := engine.Items(otherProcEntries)
	var matches []topology.Match
	for _, p := range c.Processes().All() {
		names = append(names, itoa(p.PID()))
		matches = append(matches, topology.Match{Process: p, Why: "the search of /proc selects it"})
	}
	c.Listed(matches)
	return directory(names)
}

func processFile(c engine.Context, p *topology.Process, parts []string) engine.KernelFile {
	if len(parts) == 0 {
		return directory(engine.Items(processEntries))
	}
	switch parts[0] {
	case "fd":
		return descriptorFile(p, parts[1:])
	case "task":
		return taskFile(c, p, parts[1:])
	case "net":
		return socketTable(c, path.Join(parts[1:]...))
	}
	switch path.Join(parts...) {
	case "comm":
		return textFile(engine.Display(p.Name()) + "\n")
	case "cmdline":
		return textFile(engine.Display(nulTerminated(p.Argv())))
	case "environ":
		return environFile(c, p)
	case "stat":
		return textFile(statText(c, p))
	case "status":
		return textFile(statusText(p))
	case "cgroup":
		for p.Planned() {
			p = p.Parent()
		}
		return textFile(cmp.Or(p.Cgroup(), engine.Unknown))
	case "cwd":
		return link(cwdOf(c, p))
	case "exe":
		if p.Planned() || p.Exe() == "" && c.Glance().Recorded() {
			return link("/usr/bin/" + engine.Display(p.Program()))
		}
		return link(p.Exe())
	}
	return unknownFile("")
}

func nulTerminated(items []string) string {
	return strings.Join(append(slices.Clip(items), ""), "\x00")
}

// environFile gives the command's own processes what they inherit.
func environFile(c engine.Context, p *topology.Process) engine.KernelFile {
	if p.Planned() {
		return textFile(engine.Display(nulTerminated(engine.Assignments(c.Env))))
	}
	return textFile(nulTerminated(engine.Assignments(engine.MapEnv(p.Env()))))
}

func taskFile(c engine.Context, p *topology.Process, parts []string) engine.KernelFile {
	var threads []string
	for _, thread := range threadsOf(p) {
		threads = append(threads, itoa(thread))
	}
	switch {
	case len(parts) == 0:
		return directory(threads)
	case !slices.Contains(threads, parts[0]):
		return missingFile()
	case len(parts) == 1:
		return directory([]string{"children", "cmdline", "comm", "stat", "status"})
	case parts[1] == "task":
		return missingFile()
	case parts[1] != "children":
		return processFile(c, p, parts[1:])
	case parts[0] != itoa(p.PID()): // the table does not say which thread started a child, so the first has them all
		return textFile("")
	}
	children := c.Processes().Where("it is a child of PID "+itoa(p.PID()), func(child *topology.Process) bool { return child.PPID() == p.PID() })
	c.Listed(children)
	var text strings.Builder
	for _, child := range children {
		text.WriteString(itoa(child.PID()) + " ")
	}
	return textFile(text.String())
}

func descriptorFile(p *topology.Process, parts []string) engine.KernelFile {
	if p.Planned() && len(parts) > 0 {
		return unknownFile("")
	}
	files := p.Files()
	if len(files) == 0 {
		for _, s := range socketsOf(p) {
			files = append(files, topology.OpenFile{FD: s.FD, Path: "socket:[" + s.inode() + "]"})
		}
	}
	var names []string
	for _, file := range files {
		if names = append(names, itoa(file.FD)); len(parts) == 1 && parts[0] == itoa(file.FD) {
			return link(file.Path)
		}
	}
	if len(parts) > 0 {
		return missingFile()
	}
	return directory(names)
}

func statText(c engine.Context, p *topology.Process) string {
	const tickMillis, laterFields = 10, 28
	usage, started := usageOf(p), p.Started().Sub(c.Glance().Limits().Booted)
	return fmt.Sprintf("%d (%s) %s %d %d %d 0 %d 0 0 0 0 0 %d 0 0 0 %d %d %d 0 %d %d %d%s\n",
		p.PID(), engine.Display(p.Name()), p.State(), p.PPID(), p.Group(), p.Session(), cmp.Or(usage.Foreground, -1), usage.CPUMillis/tickMillis,
		20+usage.Nice, usage.Nice, usage.Threads, started.Milliseconds()/tickMillis, usage.VirtualKiB<<10, usage.ResidentKiB/pageKiB, strings.Repeat(" 0", laterFields))
}

func statusText(p *topology.Process) string {
	state := map[string]string{"R": "running", "D": "disk sleep", "T": "stopped", "t": "tracing stop", "Z": "zombie", "I": "idle"}[p.State()]
	usage, ids := usageOf(p), idsOf(p)
	return fmt.Sprintf("Name:\t%s\nUmask:\t0022\nState:\t%s (%s)\nTgid:\t%d\nNgid:\t0\nPid:\t%[4]d\nPPid:\t%d\nTracerPid:\t0\n"+
		"Uid:\t%d\t%d\t%[7]d\t%[7]d\nGid:\t%d\t%[8]d\t%[8]d\t%[8]d\nNStgid:\t%[4]d\nNSpid:\t%[4]d\nNSpgid:\t%[9]d\nNSsid:\t%d\n"+
		"VmSize:\t%8d kB\nVmRSS:\t%8d kB\nThreads:\t%d\n",
		engine.Display(p.Name()), p.State(), cmp.Or(state, "sleeping"), p.PID(), p.PPID(), ids.RealUID, ids.UID, ids.GID, p.Group(), p.Session(),
		usage.VirtualKiB, usage.ResidentKiB, usage.Threads)
}

// socketTable is /proc/net/tcp and its kin, where a machine without lsof finds a port's inode.
func socketTable(c engine.Context, name string) engine.KernelFile {
	proto, version6 := strings.CutSuffix(name, "6")
	if proto != "tcp" && proto != "udp" {
		return otherKernelFile([]string{"net", name})
	}
	states := []string{"established", "syn_sent", "syn_recv", "fin_wait1", "fin_wait2", "time_wait", "", "close_wait", "last_ack", "listen", "closing"}
	sockets, _ := heldSockets(c.Processes(), func(s topology.Socket) bool { return s.Proto == proto && isIPv6(s) == version6 })
	var out strings.Builder
	out.WriteString("  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n")
	for i, group := range grouped(sockets, false) {
		s := group[0]
		_, uid := s.owner()
		fmt.Fprintf(&out, "%4d: %s:%04X %s:%04X %02X 00000000:00000000 00:00000000 00000000 %5d        0 %s 1 0000000000000000 100 0 0 10 0\n",
			i, kernelHex(s.LocalAddr), s.LocalPort, kernelHex(s.RemoteAddr), s.RemotePort, 1+slices.Index(states, s.State), uid, s.inode())
	}
	return textFile(out.String())
}

func kernelHex(address string) string {
	addr, _ := netip.ParseAddr(address)
	text := ""
	for word := range slices.Chunk(addr.AsSlice(), 4) {
		text += fmt.Sprintf("%08X", binary.LittleEndian.Uint32(word))
	}
	return text
}
