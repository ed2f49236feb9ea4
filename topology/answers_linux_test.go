package topology

import (
	"bufio"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/system/docker"
)

// fakeEngine gives every request the same answer, or none if that is empty. It counts them.
func fakeEngine(t *testing.T, answer string) (socket string, requests *atomic.Int32) {
	socket = filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	requests = new(atomic.Int32)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if line, _ := bufio.NewReader(conn).ReadString('\n'); !strings.HasPrefix(line, "GET /containers/json?") {
				t.Errorf("the engine was sent %q", line)
			}
			requests.Add(1)
			if answer == "" {
				_, _ = conn.Read(make([]byte, 1)) // until the client gives up
			}
			_, _ = conn.Write([]byte(answer))
			conn.Close()
		}
	}()
	return socket, requests
}

// recordedEngine has the containers web, db and idle.
func recordedEngine(t *testing.T) (socket string, requests *atomic.Int32, webID string) {
	answer, err := os.ReadFile("../testdata/recorded/docker-list.http")
	if err != nil {
		t.Fatal(err)
	}
	socket, requests = fakeEngine(t, string(answer))
	containers, _ := docker.List(socket, docker.Query{}, time.Minute)
	web, _ := docker.Resolve(containers, "web")
	requests.Store(0)
	return socket, requests, web.ID
}

// liveIn is this process's table, as if its cgroup were that of a container.
func liveIn(id string) *Table {
	table := Live(Options{RuntimePID: os.Getpid()})
	table.Runtime().need(partCgroup).Cgroup = "0::/docker/" + id + "\n"
	return table
}

func TestTheEngineNamesTheContainer(t *testing.T) {
	socket, requests, id := recordedEngine(t)
	table := liveIn(id)
	if own := table.ContainerAt(socket); !own.Is("web") || own.Is("db") || !table.ContainerAt(socket).HasEngineSocket || requests.Load() != 1 {
		t.Errorf("got %+v after %d requests", own, requests.Load())
	}
	other := strings.Repeat("a", containerIDLength)
	if liveIn(other).ContainerAt(socket).Is(other) {
		t.Error("an engine that does not list the container cannot stop it")
	}
}

func TestAListIsAskedForOnlyWithAStop(t *testing.T) {
	socket, requests, id := recordedEngine(t)
	table := liveIn(id)
	if _, asked := table.ListContainers(socket, docker.Query{}); asked || requests.Load() != 0 {
		t.Error("the engine was asked about a command that stops nothing")
	}
	table.ContainerAt(socket)
	if !table.CanImprove() || table.CanImprove() {
		t.Error("a guessed list calls for exactly one more analysis")
	}
	if containers, _ := table.ListContainers(socket, docker.Query{}); len(containers) != 3 {
		t.Errorf("got %v", containers)
	}
}

func TestASnapshotNeverAsks(t *testing.T) {
	socket, requests, id := recordedEngine(t)
	table := liveIn(id)
	table.recorded = &Snapshot{}
	if table.ContainerAt(socket).Is("web") || requests.Load() != 0 {
		t.Error("the engine was asked")
	}
}

func TestAnEngineThatFailsLeavesTheGuess(t *testing.T) {
	id := strings.Repeat("a", containerIDLength)
	refusing, _ := fakeEngine(t, "HTTP/1.0 403 Forbidden\r\n\r\n[]")
	garbled, _ := fakeEngine(t, "HTTP/1.0 200 OK\r\n\r\n[{")
	for _, socket := range []string{refusing, garbled, filepath.Join(t.TempDir(), "missing")} {
		table := liveIn(id)
		if !table.ContainerAt(socket).Is(id[:shortIDLength]) || table.Unanswered() != nil {
			t.Errorf("%s: the guess was lost: %v", socket, table.Unanswered())
		}
	}
}

func TestASilentEngineIsReported(t *testing.T) {
	defer func(timeout time.Duration) { daemonTimeout = timeout }(daemonTimeout)
	daemonTimeout = 20 * time.Millisecond
	socket, _ := fakeEngine(t, "")
	table := liveIn(strings.Repeat("a", containerIDLength))
	table.ContainerAt(socket)
	if table.Unanswered() == nil {
		t.Error("the wait was not reported")
	}
}
