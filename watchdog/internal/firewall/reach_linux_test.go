package firewall

import (
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

// Broadcasts are only worked out here, never sent.
func TestReachOfBroadcasts(t *testing.T) {
	me, ok := readTask(os.Getpid())
	if !ok || me.nested() || me.pid() == 1 {
		testenv.Unavailable(t, "needs its own /proc, and a parent")
	}
	r := newRoster(Config{}, os.Getpid(), false)
	const stranger = 1<<22 + 1
	sender := func(uid, group int, capabilities uint64, depth int) task {
		return task{PIDs: slices.Repeat([]int{stranger}, depth), Groups: slices.Repeat([]int{group}, depth), UID: uid, RealUID: uid, Capabilities: capabilities}
	}
	for _, c := range []struct {
		name   string
		target int
		sender task
		hits   bool
	}{
		{"everyone", -1, sender(me.UID, stranger, 0, 1), true},
		{"everyone, as another user", -1, sender(stranger, stranger, 0, 1), false},
		{"everyone, with CAP_KILL", -1, sender(stranger, stranger, 1<<unix.CAP_KILL, 1), true},
		{"everyone in a nested namespace", -1, sender(me.UID, stranger, 0, 2), false},
		{"a shared group", 0, sender(me.UID, me.group(), 0, 1), true},
		{"a shared group, from a nested namespace", 0, sender(me.UID, me.group(), 0, 2), true},
		{"its own group", 0, sender(me.UID, stranger, 0, 1), false},
	} {
		at, err := r.aimOf(attempt{call: callKill, target: c.target}, 0, c.sender)
		hit := r.reach(at, c.sender)
		if hits := slices.ContainsFunc(hit, func(m member) bool { return m.PID == me.pid() }); hits != c.hits || err != nil {
			t.Errorf("%s: reaches the runtime: %v, %v", c.name, hits, err)
		}
		if c.target == -1 && slices.ContainsFunc(hit, func(m member) bool { return m.PID == 1 }) {
			t.Errorf("%s: reaches init", c.name)
		}
	}
}

func TestReusedPIDIsNotProtected(t *testing.T) {
	r := newRoster(Config{}, os.Getpid(), false)
	m, ok := r.get(os.Getpid())
	if !ok {
		t.Fatal("the launched process is not protected")
	}
	m.start++
	r.members[m.PID] = m
	if _, ok := r.get(m.PID); ok {
		t.Error("a process with another start time is protected")
	}
}

func TestPolicyIsAskedOncePerRoleAndAction(t *testing.T) {
	asked := 0
	j := judge{known: map[question][]model.Denial{}, evaluate: func(e model.Effect) []model.Denial {
		if asked++; e.Targets[0].Role == model.RoleRuntime {
			return []model.Denial{{Rule: "rule"}}
		}
		return nil
	}}
	for pid := 10; pid < 20; pid++ {
		targets := []model.Target{{PID: 5, Role: model.RoleAncestor}, {PID: pid, Role: model.RoleRuntime}}
		denials := j.denials(effectOf(attempt{signal: unix.SIGTERM}, aim{model.ByGroup, pid}, targets))
		if len(denials) != 1 || !slices.Equal(denials[0].PIDs, []int{pid}) {
			t.Fatalf("got %+v", denials)
		}
	}
	if asked != 2 {
		t.Errorf("asked %d times", asked)
	}
}

func TestRepeatsAreLoggedOnceASecond(t *testing.T) {
	r := repeats{since: time.Now().Add(time.Hour), seen: map[repeat]bool{}}
	term, hup := attempt{target: 5, signal: unix.SIGTERM}, attempt{target: 5, signal: unix.SIGHUP}
	got := []bool{r.first(7, term), r.first(7, term), r.first(7, hup), r.first(8, term)}
	r.since = time.Now().Add(-2 * time.Second)
	if got = append(got, r.first(7, term)); !slices.Equal(got, []bool{true, false, true, true, true}) {
		t.Errorf("got %v", got)
	}
}
