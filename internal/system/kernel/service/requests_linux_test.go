package service

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A paperKernel stands for the eBPF programs, which only a guest may load. Package kerneltest has the real ones.
type paperKernel struct {
	pairs  map[bpf.Pair]bpf.Role
	events []bpf.Event
}

func (k *paperKernel) Protect(pair bpf.Pair, role bpf.Role) error {
	k.pairs[pair] = role
	return nil
}

func (k *paperKernel) Release(pair bpf.Pair)                { delete(k.pairs, pair) }
func (k *paperKernel) SessionsOf(int) (bpf.Sessions, error) { return bpf.Sessions{}, nil }
func (k *paperKernel) SetSessions(int, bpf.Sessions) error  { return os.ErrPermission }

func (k *paperKernel) TakeEvents() []bpf.Event {
	events := k.events
	k.events = nil
	return events
}

func onPaper() (*registry, *paperKernel) {
	k := &paperKernel{pairs: map[bpf.Pair]bpf.Role{}}
	return newRegistry(k, "paper"), k
}

func (r *registry) ask(caller process, request string) kernel.Reply {
	return r.answer(caller, r.accountOf(r.self), strings.NewReader(request))
}

func enrolment(pid int) string {
	return fmt.Sprintf(`{"version":1,"operation":"enrol","runtime":{"pid":%d}}`, pid)
}

func TestBadRequests(t *testing.T) {
	r, k := onPaper()
	for request, want := range map[string]string{
		``:                                   "unreadable",
		`{"version":2,"operation":"status"}`: "install --kernel",
		`{"version":1,"operation":"stop"}`:   "unknown operation",
		`{"version":1,"protected":[{}` + strings.Repeat(",{}", kernel.MaxProtected) + `]}`: "over 256 processes",
		strings.Repeat(" ", kernel.MaxRequestBytes) + enrolment(os.Getpid()):               "over 16384 bytes",
		enrolment(0):  "not a process",
		enrolment(-1): "not a process",
	} {
		if reply := r.ask(r.self, request); !strings.Contains(reply.Error, want) {
			t.Errorf("%.60s: got %+v, want %q", request, reply, want)
		}
	}
	if len(k.pairs) > 0 {
		t.Errorf("they protected %v", k.pairs)
	}
}

func TestBoundsOnEnrolment(t *testing.T) {
	for want, fill := range map[string]func(*account){
		"sessions already":  func(a *account) { a.sessions = maxSessions },
		"processes already": func(a *account) { a.guards = maxGuards },
	} {
		r, k := onPaper()
		fill(r.accountOf(r.self))
		if reply := r.ask(r.self, enrolment(os.Getpid())); !strings.Contains(reply.Error, want) || len(k.pairs) > 0 {
			t.Errorf("got %+v and %v, want %q", reply, k.pairs, want)
		}
	}
}

func TestOnlyTheNewestRefusalsAreKept(t *testing.T) {
	r, k := onPaper()
	r.ask(r.self, enrolment(os.Getpid()))
	for sender := range 2 * maxRefusals {
		k.events = append(k.events, refusalOf(r.self.id, sender))
	}
	const fetch = `{"version":1,"operation":"refusals"}`
	events := r.ask(r.self, fetch).Events
	if len(events) != maxRefusals || events[0].SenderUID != maxRefusals {
		t.Errorf("got %d refusals", len(events))
	}
	if again := r.ask(r.self, fetch).Events; len(again) > 0 {
		t.Errorf("%d were given out twice", len(again))
	}
}

func refusalOf(runtime bpf.ID, senderUID int) bpf.Event {
	return bpf.Event{Sender: bpf.Sender{UID: uint64(senderUID)}, Target: bpf.Pair{Session: runtime, Process: runtime}, Action: bpf.Trace, IsRefused: 1}
}

func TestTooManyConnections(t *testing.T) {
	r, _ := onPaper()
	address := &net.UnixAddr{Name: filepath.Join(t.TempDir(), "socket")}
	listener, err := net.ListenUnix("unix", address)
	testenv.Must(t, err)
	defer listener.Close()
	for range maxConnections {
		r.accountOf(r.self).connections <- struct{}{}
	}
	go r.serve(listener)
	conn, err := net.DialUnix("unix", nil, address)
	testenv.Must(t, err)
	defer conn.Close()
	if reply, _ := io.ReadAll(conn); !strings.Contains(string(reply), "too many connections") {
		t.Errorf("got %q", reply)
	}
}

// FuzzRequest sends each message as a stranger, who must learn and change nothing, and then as a session's own user.
func FuzzRequest(f *testing.F) {
	r, k := onPaper()
	if reply := r.ask(r.self, enrolment(os.Getpid())); reply.Error != "" {
		f.Fatal(reply.Error)
	}
	runtime := r.sessions[r.self.id].runtime()
	stranger := process{id: bpf.NewID(0, procfs.Uptime()), parent: os.Getpid(), localPID: -2, viewer: r.self.viewer} // a child with another uid
	stranger.viewer.uid += 54321

	for _, operation := range []kernel.Operation{kernel.OpStatus, kernel.OpCheck, kernel.OpEnrol, kernel.OpRefusals, kernel.OpSignals} {
		seed, _ := json.Marshal(kernel.Request{Version: kernel.Version, Operation: operation, Runtime: runtime, Protected: []kernel.Process{{PID: -1, Role: "shell"}}})
		f.Add(string(seed))
	}
	f.Fuzz(func(t *testing.T, request string) {
		delivered := refusalOf(r.self.id, 0)
		delivered.IsRefused = 0
		k.events = []bpf.Event{refusalOf(r.self.id, 0), delivered}
		r.Lock()
		r.fileEvents()
		r.Unlock()

		pairs := len(k.pairs)
		reply := r.ask(stranger, request)
		if len(reply.Events)+len(reply.Runtimes) > 0 || reply.IsCurrent || len(k.pairs) > pairs || len(r.accountOf(r.self).refusals) != 1 {
			t.Fatalf("a stranger got %+v, or changed something", reply)
		}
		r.ask(r.self, request)
		for pair := range k.pairs {
			if !isSelfOrAbove(r.self, pair.Session) {
				t.Fatalf("PID %d was enrolled", pair.Session.PID())
			}
		}
	})
}

func isSelfOrAbove(self process, id bpf.ID) bool {
	return id == self.id || slices.ContainsFunc(self.ancestors(), func(p process) bool { return p.id == id })
}
