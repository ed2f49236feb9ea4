package firewall

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A task is what /proc says of a thread at this moment, with the facts about PID namespaces and signals
// that the process table leaves out.
type task struct {
	parent int
	state  byte

	// pids and groups have an entry for each PID namespace, from that of /proc inwards.
	pids, groups []int
	session      int

	realUID, uid, savedUID   int
	capabilities             uint64
	blocked, ignored, caught uint64
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// readTask accepts the ID of a process or of a thread.
func readTask(id int) (task, bool) { return readTaskAt(procDir(id)) }

func readTaskAt(dir string) (task, bool) {
	status, err := os.ReadFile(dir + "/status")
	if err != nil {
		return task{}, false
	}
	return parseStatus(string(status))
}

func parseStatus(status string) (t task, ok bool) {
	for line := range strings.Lines(status) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":\t")
		switch key {
		case "State":
			t.state = (value + "?")[0]
		case "PPid":
			t.parent = numberAt(value, 0)
		case "NStgid":
			t.pids = numbers(value)
		case "NSpgid":
			t.groups = numbers(value)
		case "NSsid":
			t.session = numberAt(value, 0)
		case "Uid":
			t.realUID, t.uid, t.savedUID = numberAt(value, 0), numberAt(value, 1), numberAt(value, 2)
		case "CapEff":
			t.capabilities = bits(value)
		case "SigBlk":
			t.blocked = bits(value)
		case "SigIgn":
			t.ignored = bits(value)
		case "SigCgt":
			t.caught = bits(value)
		}
	}
	return t, len(t.pids) > 0 && len(t.groups) == len(t.pids)
}

func numbers(text string) []int {
	var list []int
	for field := range strings.FieldsSeq(text) {
		n, _ := strconv.Atoi(field)
		list = append(list, n)
	}
	return list
}

func numberAt(text string, i int) int {
	if list := numbers(text); i < len(list) {
		return list[i]
	}
	return 0
}

func bits(hex string) uint64 {
	mask, _ := strconv.ParseUint(hex, 16, 64)
	return mask
}

func (t task) pid() int      { return t.pids[0] }
func (t task) group() int    { return t.groups[0] }
func (t task) innerPID() int { return t.pids[len(t.pids)-1] }
func (t task) nested() bool  { return len(t.pids) > 1 }

// sharesNamespace reports whether two tasks number processes alike. In doubt they do.
func (t task) sharesNamespace(other task) bool {
	if len(t.pids) != len(other.pids) {
		return false
	}
	mine, myErr := os.Readlink(procDir(t.pid()) + "/ns/pid")
	theirs, theirErr := os.Readlink(procDir(other.pid()) + "/ns/pid")
	return mine == theirs || myErr != nil || theirErr != nil
}

// maySignal is the kernel's own permission check.
func (t task) maySignal(target task) bool {
	owners := []int{target.realUID, target.savedUID}
	return t.capabilities&(1<<unix.CAP_KILL) != 0 || slices.Contains(owners, t.uid) || slices.Contains(owners, t.realUID)
}

// startTime tells a process from a later one with its PID. It is empty if the process has gone.
func startTime(dir string) string {
	const field = 19 // counted from the one after the name
	stat, _ := os.ReadFile(dir + "/stat")
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); field < len(fields) {
		return fields[field]
	}
	return ""
}
