package procfs

import (
	"strconv"
	"strings"
)

// Status is the useful part of /proc/PID/status.
type Status struct {
	TGID, PPID, SID int
	State           byte

	// PIDs and Groups have an entry for each PID namespace, from that of /proc inwards.
	PIDs, Groups []int

	RealUID, UID, SavedUID, GID int
	Capabilities                uint64 // the effective ones

	SeccompFilters int

	// Signal N is bit N-1.
	Blocked, Ignored, Caught uint64
}

// Status reads a process's or a thread's status file.
func (r *Reader) Status(id int) (Status, bool) { return r.StatusIn(r.Root + Dir(id)) }

// StatusIn reads the status file in a process's or a thread's directory.
func (r *Reader) StatusIn(dir string) (Status, bool) {
	data, err := r.read(dir+"/status", noLimit, true)
	return parseStatus(string(data)), err == nil
}

func parseStatus(text string) Status {
	var s Status
	for line := range strings.Lines(text) {
		switch key, value, _ := strings.Cut(line, ":\t"); key {
		case "State":
			s.State = (value + "?")[0]
		case "Seccomp_filters":
			s.SeccompFilters = numberAt(value, 0)
		case "Tgid":
			s.TGID = numberAt(value, 0)
		case "PPid":
			s.PPID = numberAt(value, 0)
		case "Uid":
			s.RealUID = numberAt(value, 0)
			s.UID = numberAt(value, 1)
			s.SavedUID = numberAt(value, 2)
		case "Gid":
			s.GID = numberAt(value, 0)
		case "NStgid":
			s.PIDs = numbers(value)
		case "NSpgid":
			s.Groups = numbers(value)
		case "NSsid":
			s.SID = numberAt(value, 0)
		case "SigBlk":
			s.Blocked = bits(value)
		case "SigIgn":
			s.Ignored = bits(value)
		case "SigCgt":
			s.Caught = bits(value)
		case "CapEff":
			s.Capabilities = bits(value)
		}
	}
	return s
}

func numbers(text string) []int {
	var list []int
	for field := range strings.FieldsSeq(text) {
		number, _ := strconv.Atoi(field)
		list = append(list, number)
	}
	return list
}

func numberAt(text string, index int) int {
	for field := range strings.FieldsSeq(text) {
		if index == 0 {
			number, _ := strconv.Atoi(field)
			return number
		}
		index--
	}
	return 0
}

func bits(hex string) uint64 {
	mask, _ := strconv.ParseUint(strings.TrimSpace(hex), 16, 64)
	return mask
}
