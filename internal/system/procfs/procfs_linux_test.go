package procfs

import (
	"maps"
	"net"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const oddStat = "42 (a) (b c) S 7 42 40 34817 42 0 0 0 0 0 0 0 0 0 20 0 1 0 1234 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 0"

func TestParseStat(t *testing.T) {
	got, ok := parseStat(oddStat)
	if !ok || got.Name != "a) (b c" || got.PPID != 7 || got.PGID != 42 || got.SID != 40 || got.TTY != "pts/1" || got.SinceBoot != 12340*time.Millisecond || got.IsThread {
		t.Errorf("got %+v", got)
	}
	if _, ok := parseStat("42 (cut"); ok {
		t.Error("a cut line was accepted")
	}
}

func TestParseStatus(t *testing.T) {
	got := parseStatus("Name:\tUid:\t9\nState:\tS (sleeping)\nTgid:\t42\nPPid:\t7\nUid:\t1\t2\t3\t4\nGid:\t5\t6\nNStgid:\t42\t1\n" +
		"NSpgid:\t41\t0\nNSsid:\t40\t0\nSigBlk:\t01\nSigIgn:\t02\nSigCgt:\t10\nCapEff:\t20\n")
	want := Status{
		TGID: 42, PPID: 7, SID: 40, State: 'S', PIDs: []int{42, 1}, Groups: []int{41, 0},
		RealUID: 1, UID: 2, SavedUID: 3, GID: 5, Capabilities: 32, Blocked: 1, Ignored: 2, Caught: 16,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFilesLongerThanTheBuffer(t *testing.T) {
	for _, size := range []int{smallFileBytes - 1, smallFileBytes, 5 * smallFileBytes, 2 * maxArgvBytes} {
		r := Reader{Root: t.TempDir()}
		text := strings.Repeat("abcdefg", size)[:size]
		testenv.Must(t, os.MkdirAll(r.Root+Dir(7), 0o700))
		testenv.Must(t, os.WriteFile(r.pathOf(7, "cmdline"), []byte(text), 0o600))
		if got := r.Argv(7); !slices.Equal(got, []string{text[:min(size, maxArgvBytes)]}) {
			t.Errorf("the arguments of %d bytes are wrong", size)
		}
		if got, _ := r.Text(7, "cmdline"); got != text {
			t.Errorf("got %d of %d bytes", len(got), size)
		}
	}
}

func FuzzStatWithAnyName(f *testing.F) {
	f.Add("sh")
	f.Add(") S 1 (")
	f.Fuzz(func(t *testing.T, name string) {
		got, ok := parseStat("7 (" + name + ") S 5 7 7 0 -1 4194368 0 0 0 0 0 0 0 0 20 0 1 0 999 0\n")
		if !ok || got.Name != name || got.PPID != 5 || got.SinceBoot != 999*Tick || !got.OnlyForked {
			t.Errorf("got %+v", got)
		}
	})
}

func TestBothSocketTablesAgree(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		t.Fatal(err)
	}
	listed, diagnosed := map[uint64]Socket{}, ListeningSockets()
	addListed(listed, "tcp", string(table))
	for _, sockets := range []map[uint64]Socket{listed, diagnosed} {
		maps.DeleteFunc(sockets, func(_ uint64, s Socket) bool {
			return s.State != "listen" || s.Local.String() != listener.Addr().String()
		})
	}
	if len(listed) != 1 || !maps.Equal(listed, diagnosed) {
		t.Errorf("/proc has %v, and sock_diag %v", listed, diagnosed)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(oddStat)
	f.Add("0: 0100007F:1F90 00000000:0000 0A 0:0 0:0 0 0 0 " + strconv.Itoa(1234))
	f.Add("State:\t\nNStgid:\t1\t2\nNSpgid:\t3\nUid:\tx\n")
	f.Fuzz(func(t *testing.T, text string) {
		parseStatus(text)
		addListed(map[uint64]Socket{}, "tcp", text)
		if stat, ok := parseStat(text); ok && len(stat.Name) > len(text) {
			t.Fatalf("got %+v", stat)
		}
	})
}
