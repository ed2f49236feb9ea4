package procfs

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Tick is the unit of the times in /proc. USER_HZ is 100 on every architecture that Go supports.
const Tick = 10 * time.Millisecond

// Stat is the useful part of /proc/PID/stat.
type Stat struct {
	Name, State, TTY string
	PPID, PGID, SID  int
	SinceBoot        time.Duration
	IsThread         bool
	OnlyForked       bool // it has not called exec since it was forked
	ExitStatus       int  // a zombie's, as wait would give it

	CPU                           time.Duration
	Foreground, Nice, ThreadCount int
	VirtualBytes, ResidentPages   int64
}

// Stat reads a process's stat file.
func (r *Reader) Stat(pid int) (Stat, bool) { return r.StatIn(r.Root + Dir(pid)) }

// StatIn reads the stat file in a process's directory.
func (r *Reader) StatIn(dir string) (Stat, bool) {
	data, _ := r.read(dir+"/stat", noLimit, true)
	return parseStat(string(data))
}

func parseStat(line string) (Stat, bool) {
	// The name may itself hold parentheses and spaces.
	open, end := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	if open < 0 || end < open {
		return Stat{}, false
	}
	stat := Stat{Name: line[open+1 : end]}
	field := 2 // numbered as in proc_pid_stat(5)
	for text := range strings.FieldsSeq(line[end+1:]) {
		field++
		switch field {
		case 3:
			stat.State = text
		case 4:
			stat.PPID, _ = strconv.Atoi(text)
		case 5:
			stat.PGID, _ = strconv.Atoi(text)
		case 6:
			stat.SID, _ = strconv.Atoi(text)
		case 7:
			device, _ := strconv.ParseUint(text, 10, 64)
			stat.TTY = terminalName(device)
		case 8:
			stat.Foreground, _ = strconv.Atoi(text)
		case 9:
			const forkedWithoutExec = 0x40
			flags, _ := strconv.ParseUint(text, 10, 64)
			stat.OnlyForked = flags&forkedWithoutExec != 0
		case 14, 15:
			ticks, _ := strconv.ParseInt(text, 10, 64)
			stat.CPU += time.Duration(ticks) * Tick
		case 19:
			stat.Nice, _ = strconv.Atoi(text)
		case 20:
			stat.ThreadCount, _ = strconv.Atoi(text)
		case 22:
			ticks, _ := strconv.ParseInt(text, 10, 64)
			stat.SinceBoot = time.Duration(ticks) * Tick
		case 23:
			stat.VirtualBytes, _ = strconv.ParseInt(text, 10, 64)
		case 24:
			stat.ResidentPages, _ = strconv.ParseInt(text, 10, 64)
		case 38: // only threads have no exit signal
			stat.IsThread = text == "-1"
		case 52:
			stat.ExitStatus, _ = strconv.Atoi(text)
		}
	}
	return stat, field >= 22
}

func terminalName(device uint64) string {
	const consoles, firstSerial, firstPTY, lastPTY = 4, 64, 136, 143
	switch major, minor := int(unix.Major(device)), int(unix.Minor(device)); {
	case device == 0:
		return ""
	case major >= firstPTY && major <= lastPTY:
		return "pts/" + strconv.Itoa((major-firstPTY)*256+minor)
	case major == consoles && minor >= firstSerial:
		return "ttyS" + strconv.Itoa(minor-firstSerial)
	case major == consoles:
		return "tty" + strconv.Itoa(minor)
	}
	return "console"
}

// BootTime is the moment that SinceBoot counts from, in whole seconds so that it is the same for every reader.
func BootTime() time.Time { return time.Now().Add(-Uptime()).Truncate(time.Second) }

// Uptime is what SinceBoot would be for a process that started now.
func Uptime() time.Duration {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up)
	return time.Duration(up.Nano())
}
