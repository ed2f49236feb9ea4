package procfs

import (
	"maps"
	"net"
	"os"
	"strconv"
	"testing"
	"time"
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
	f.Fuzz(func(t *testing.T, text string) {
		addListed(map[uint64]Socket{}, "tcp", text)
		if stat, ok := parseStat(text); ok && len(stat.Name) > len(text) {
			t.Fatalf("got %+v", stat)
		}
	})
}
