package lsof

import (
	"net"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const sample = "p412\nf7\nPTCP\nn*:3000\nTST=LISTEN\nTQR=0\nf9\nPTCP\nn[::1]:50111->[::1]:8080\nTST=ESTABLISHED\np88\nf3\nPUDP\nn*:*\n"

func TestParse(t *testing.T) {
	want := map[int][]Socket{
		412: {
			{Proto: "tcp", State: "listen", LocalAddr: "0.0.0.0", LocalPort: 3000, FD: 7},
			{Proto: "tcp", State: "established", LocalAddr: "::1", LocalPort: 50111, RemoteAddr: "::1", RemotePort: 8080, FD: 9},
		},
		88: {{Proto: "udp", LocalAddr: "0.0.0.0", FD: 3}},
	}
	if got := parse(sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRealLsofFindsOwnListener(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no lsof")
	}
	program := testenv.Need(t, "lsof")
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	sockets, err := Sockets(program)
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if !slices.ContainsFunc(sockets[os.Getpid()], func(s Socket) bool { return s.State == "listen" && s.LocalPort == port }) {
		t.Errorf("port %d is not among %+v", port, sockets[os.Getpid()])
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, output string) {
		for pid, sockets := range parse(output) {
			if len(sockets) == 0 {
				t.Errorf("PID %d is listed without a socket", pid)
			}
		}
	})
}
