package casetest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
)

const casesDir = "../../../testdata/cases"

// eachTable runs a subtest for every case table.
func eachTable(t *testing.T, test func(t *testing.T, path string)) {
	paths, _ := filepath.Glob(filepath.Join(casesDir, "*.cases"))
	if len(paths) == 0 {
		t.Fatal("no case tables")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".cases"), func(t *testing.T) { test(t, path) })
	}
}

// TestRecorded judges every case against a made-up snapshot of its world, so it needs no tools and runs on any OS.
func TestRecorded(t *testing.T) {
	eachTable(t, func(t *testing.T, path string) {
		cases, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		home := t.TempDir()
		stages := map[string]*stage{}
		for _, c := range cases {
			key := cmp.Or(c.Snapshot, c.World)
			if stages[key] == nil {
				stages[key] = newStage(t, c, home)
			}
			stages[key].judge(t, c)
		}
	})
}

type stage struct {
	guard *guard.Guard
	dir   string
	fill  func(string) string
}

func newStage(t *testing.T, c Case, home string) *stage {
	snapshot, fill := recordWorld(Worlds[c.World], filepath.ToSlash(home))
	if c.Snapshot != "" {
		var err error
		if snapshot, err = os.ReadFile(c.Snapshot); err != nil {
			t.Fatal(err)
		}
	}
	return &stage{guard.New(guard.Options{Snapshot: snapshot, Profiles: hooks.Profiles(), NoLog: true, ConfigDir: home}), filepath.Join(home, "shop"), fill}
}

func (s *stage) judge(t *testing.T, c Case) {
	s.furnish(t, c.Files)
	request := guard.Request{Text: s.fill(c.Command), Dialect: guard.Dialect(c.Shell), Dir: s.dir, OwnGroup: true}
	if c.Tool == "PowerShell" {
		request.Dialect = guard.PowerShell
	}
	d := s.guard.Check(t.Context(), request)
	if d.Denied() != c.Deny {
		t.Errorf("%s: got %s for %s\n%s", c.Where, d.Verdict, request.Text, d.Reason)
	}
	for _, failure := range d.Failures {
		if failure.Kind == "crash" || failure.Kind == "deadline" {
			t.Errorf("%s: %s", c.Where, failure.Message)
		}
	}
	for _, word := range c.Mention {
		if d.Denied() && !strings.Contains(d.Reason, s.fill(word)) {
			t.Errorf("%s: the reason does not mention %s\n%s", c.Where, word, d.Reason)
		}
	}
	if d.Denied() && (len(d.Warnings) > 0 || strings.Contains(d.Reason, "41943") && !strings.Contains(request.Text, "41943")) {
		t.Errorf("%s: the advice failed, or shows a made-up PID: %v\n%s", c.Where, d.Warnings, d.Reason)
	}
	for _, advised := range slices.Compact([]string{d.Suggestion, d.Retry}) {
		request.Text = advised
		if advised != "" && s.guard.Check(t.Context(), request).Denied() {
			t.Errorf("%s: the advice is denied: %s", c.Where, advised)
		}
	}
	if _, err := os.Stat(filepath.Join(s.dir, "canary")); err == nil {
		t.Errorf("%s: part of the command was run", c.Where)
	}
}

func (s *stage) furnish(t *testing.T, files map[string]string) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.RemoveAll(s.dir))
	must(os.MkdirAll(s.dir, 0o755))
	for name, text := range files {
		must(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755))
		must(os.WriteFile(filepath.Join(s.dir, name), []byte(s.fill(text)), 0o755))
	}
}

// recordWorld returns a snapshot of what the arena would build, and a function that fills in its PIDs.
func recordWorld(chain []Actor, home string) ([]byte, func(string) string) {
	type object = map[string]any
	pids := map[string]int{}
	var processes []object
	var pairs []string
	for i, a := range slices.Concat([]Actor{{Role: "init", Exe: "init", Argv: []string{"/sbin/init"}}, Bystander}, chain, Tasks) {
		pid, parent := 14300+10*i, 1
		switch {
		case i == 0:
			pid, parent = 1, 0
		case i >= 2+len(chain):
			parent = pids["host"]
		case i > 2:
			parent = pid - 10
		}
		pids[a.Role], pairs = pid, append(pairs, "@"+a.Role+"@", strconv.Itoa(pid), "@"+a.Role+"thread@", strconv.Itoa(pid+1))
		processes = append(processes, object{
			"pid": pid, "ppid": parent, "name": cmp.Or(a.Comm, a.Exe), "argv": a.Argv, "user": "root", "exe": "/stage/bin/" + a.Exe,
			"started": time.Date(2026, 12, 1, 9, 0, 0, i*1e7, time.UTC), "pgid": pid, "sid": pid, "threads": []int{pid, pid + 1}, "sockets": socketsOf(a),
		})
	}
	env := object{"PATH": os.Getenv("PATH"), "HOME": home, "USER": "root", "SHELL": "/bin/bash"}
	if chain[0].Exe == "tmux" {
		env["TMUX"], env["TMUX_PANE"] = home+"/tmux.sock,"+strconv.Itoa(pids["term"])+",0", "%0"
	}
	snapshot, _ := json.Marshal(object{
		"version": 1, "os": "linux", "host": pids["host"], "hostname": "arena", "time": time.Date(2026, 12, 1, 9, 0, 1, 0, time.UTC), "env": env, "processes": processes,
	})
	return snapshot, strings.NewReplacer(pairs...).Replace
}

func socketsOf(a Actor) (sockets []map[string]any) {
	if a.Port != 0 {
		sockets = append(sockets, map[string]any{"proto": "tcp", "state": "listen", "local_addr": "127.0.0.1", "local_port": a.Port, "fd": 3})
	}
	if a.Role == "host" {
		sockets = append(sockets, map[string]any{
			"proto": "tcp", "state": "established", "local_addr": "127.0.0.1", "local_port": 50111, "remote_addr": "127.0.0.1", "remote_port": 8080, "fd": 6,
		})
	}
	return sockets
}
