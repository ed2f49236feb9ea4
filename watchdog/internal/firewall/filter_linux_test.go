package firewall

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/guardctl/guardctl/internal/system/checkin"
)

// holds runs a filter as the kernel would, so that entry points which this machine lacks are tested too.
func holds(p program, data seccompData) bool {
	input, _ := binary.Append(nil, binary.LittleEndian, data)
	var a uint32
	for pc := 0; ; pc++ {
		var taken bool
		switch op := p[pc]; op.Code {
		case unix.BPF_RET:
			return op.K == unix.SECCOMP_RET_USER_NOTIF
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			a = binary.LittleEndian.Uint32(input[op.K:])
		case unix.BPF_ALU | unix.BPF_NEG:
			a = -a
		case unix.BPF_JMP | unix.BPF_JA:
			pc += int(op.K)
		default:
			taken = map[uint16]bool{unix.BPF_JEQ: a == op.K, unix.BPF_JGE: a >= op.K, unix.BPF_JGT: a > op.K, unix.BPF_JSET: a&op.K != 0}[op.Code&0xf0]
			pc += int(map[bool]uint8{true: op.Jt, false: op.Jf}[taken])
		}
	}
}

func TestFilterOnEveryEntryPoint(t *testing.T) {
	const term, watched, task = int64(unix.SIGTERM), 500, 9000
	cases := []struct {
		call call
		args [6]int64
		held bool
	}{
		{callKill, [6]int64{watched, term}, true},
		{callKill, [6]int64{-watched, term}, true},
		{callKill, [6]int64{0, term}, true},
		{callKill, [6]int64{-1, term}, true},
		{callKill, [6]int64{7<<32 | watched, 7<<32 | term}, true}, // the kernel ignores the high halves
		{callKill, [6]int64{checkin.PID, 0}, true},
		{callKill, [6]int64{checkin.WatcherPID, 0}, true},
		{callKill, [6]int64{checkin.CoverPID, 0}, true},
		{callKill, [6]int64{task, term}, false},
		{callKill, [6]int64{-task, term}, false},
		{callKill, [6]int64{-1 << 31, term}, false},
		{callKill, [6]int64{-1, 0}, false},
		{callKill, [6]int64{watched, int64(unix.SIGCONT)}, false},
		{callTkill, [6]int64{task, term}, true},
		{callTgkill, [6]int64{watched, task, term}, true},
		{callTgkill, [6]int64{watched, task, int64(unix.SIGURG)}, false},
		{callTgkill, [6]int64{task, task, 32}, false},
		{callSigqueue, [6]int64{watched, term}, true},
		{callSigqueue, [6]int64{task, term}, false},
		{callTgsigqueue, [6]int64{watched, task, term}, true},
		{callPidfdSignal, [6]int64{3, term}, true},
		{callPidfdSignal, [6]int64{3, 0}, false},
		{callPtrace, [6]int64{unix.PTRACE_ATTACH, watched}, true},
		{callPtrace, [6]int64{unix.PTRACE_SEIZE, watched}, true},
		{callPtrace, [6]int64{unix.PTRACE_CONT, watched}, false},
		{callWriteMemory, [6]int64{watched}, true},
		{callPrlimit, [6]int64{watched, 7, 1}, true},
		{callPrlimit, [6]int64{watched, 7, 1 << 32}, true},
		{callPrlimit, [6]int64{watched, 7, 0, 1}, false},
		{callPrlimit, [6]int64{0, 7, 1}, false},
	}
	for _, goarch := range []string{"amd64", "arm64"} {
		entries := abis(goarch)
		filter := compile(entries, pidSet{}.with(0, 1, watched))
		for _, entry := range entries {
			for _, c := range cases {
				data := seccompData{number: entry.numbers[c.call], arch: entry.arch}
				for i, arg := range c.args {
					data.args[i] = uint64(arg)
				}
				if a, _ := decode(entries, data); holds(filter, data) != c.held || a.call != c.call {
					t.Errorf("arch %#x: %v%v, read as %v: want held = %v", entry.arch, c.call, c.args, a, c.held)
				}
			}
			if holds(filter, seccompData{number: 1, arch: entry.arch, args: [6]uint64{watched, 9}}) {
				t.Errorf("arch %#x: an unrelated call is held", entry.arch)
			}
		}
	}
}

func TestNativeCallNumbers(t *testing.T) {
	want := [callCount]uint32{
		unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
		unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PRLIMIT64,
	}
	if got := abis(runtime.GOARCH)[0].numbers; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFilterHoldsExactlyTheWatchedPIDs(t *testing.T) {
	entries := abis("amd64")
	rapid.Check(t, func(t *rapid.T) {
		pids := rapid.SliceOf(rapid.IntRange(0, 60)).Draw(t, "pids")
		filter := compile(entries, pidSet{}.with(pids...))
		for target := -62; target <= 62; target++ {
			data := seccompData{number: entries[0].numbers[callKill], arch: entries[0].arch, args: [6]uint64{uint64(target), 9}}
			if got := holds(filter, data); got != slices.Contains(pids, max(target, -target)) {
				t.Fatalf("kill(%d) held: %v", target, got)
			}
		}
	})
}

func TestManyThreadsStillFit(t *testing.T) {
	var pids []int
	for i := range 5000 {
		pids = append(pids, i*i%(1<<22))
	}
	set := pidSet{}.with(pids...).coarsened(maxSpans)
	if size := len(compile(abis("amd64"), set)); size > unix.BPF_MAXINSNS {
		t.Errorf("%d instructions", size)
	}
	if at := slices.IndexFunc(pids, func(pid int) bool { return !set.contains(pid) }); at >= 0 {
		t.Errorf("PID %d was dropped", pids[at])
	}
}

func TestWindowWrapsAround(t *testing.T) {
	want := pidSet{{firstReusedPID, firstReusedPID + windowSize - 11}, {32758, 32767}}
	if got := (window{32758, 32768}).pids(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowIsNear(t *testing.T) {
	const pidMax = 32768
	for _, c := range []struct {
		first, latest int
		near          bool
	}{
		{5000, 5000, true},
		{5000, 5000 + windowSize - 2, true},
		{5000, 5000 + windowSize - 1, false},
		{5000, 5000 + windowSize, false},
		{5000, 5000 - approach, true},
		{5000, 5000 - 2*approach, false},
		{40, pidMax - 1, true},
		{pidMax - 10, pidMax - 1, true},
		{pidMax - 10, firstReusedPID, true},
		{pidMax - 10, 5000, false},
	} {
		if got := (window{c.first, pidMax}).isNear(c.latest); got != c.near {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if (window{}).isNear(100) || len(window{}.pids()) > 0 {
		t.Error("the zero window is not empty")
	}
}
