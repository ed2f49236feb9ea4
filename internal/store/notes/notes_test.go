package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/store/ledger"
)

var session = ledger.Key{PID: 7, Birth: 100, Conversation: "a/b"}

func emptyQueue(t *testing.T) (dir string) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir, _ = directory()
	return dir
}

func mustLeave(t *testing.T, key ledger.Key, text string) {
	t.Helper()
	if err := Leave(key, text); err != nil {
		t.Fatal(err)
	}
}

func take(key ledger.Key) []string { return Take(func() ledger.Key { return key }) }

func TestANoteReachesItsSessionOnce(t *testing.T) {
	emptyQueue(t)
	Take(func() ledger.Key {
		t.Error("an empty queue looked for the session")
		return session
	})
	mustLeave(t, session, "own")
	mustLeave(t, session, "own")
	mustLeave(t, ledger.Key{PID: 7, Birth: 100}, "any")
	mustLeave(t, ledger.Key{PID: 7, Birth: 100, Conversation: "c"}, "another conversation's")
	mustLeave(t, ledger.Key{PID: 7, Birth: 99}, "an earlier process's")
	if got := take(session); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"any", "own"}) {
		t.Errorf("got %q", got)
	}
	if got := take(session); got != nil {
		t.Errorf("got %q again", got)
	}
}

func TestParallelHooksShareNoNote(t *testing.T) {
	emptyQueue(t)
	for i := range maxPerProcess {
		mustLeave(t, session, strconv.Itoa(i))
	}
	taken := make([][]string, 16)
	var hooks sync.WaitGroup
	for i := range taken {
		hooks.Go(func() { taken[i] = take(session) })
	}
	hooks.Wait()
	if all := slices.Concat(taken...); len(all) != maxPerProcess {
		t.Errorf("got %q", all)
	}
}

func TestANoteIsPrivateMaskedAndShort(t *testing.T) {
	dir := emptyQueue(t)
	mustLeave(t, session, "stopped API_TOKEN=hunter2hunter2 make\x1b[2J "+strings.Repeat("😀", 5000))
	for _, path := range []string{dir, list()[0].path} {
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	got := strings.Join(take(session), "")
	if !strings.HasPrefix(got, "stopped") || strings.Contains(got, "hunter2") || strings.Contains(got, "\x1b") || len([]rune(got)) > maxText {
		t.Errorf("got %q", got)
	}
}

func TestTheQueueIsBounded(t *testing.T) {
	dir := emptyQueue(t)
	for pid := range maxNotes + 5 {
		mustLeave(t, ledger.Key{PID: 1000 + pid}, "x")
	}
	for i := range 3 * maxPerProcess {
		mustLeave(t, session, strconv.Itoa(i))
	}
	stale := fmt.Sprintf("%020d-%s-%s-1%s", time.Now().Add(-2*maxAge).UnixNano(), processOf(session), ledger.Digest(""), extension)
	if err := os.WriteFile(filepath.Join(dir, stale), []byte("stale"), 0o600); err != nil {
		t.Fatal(err)
	}
	if left := len(list()); left > maxNotes {
		t.Errorf("%d notes wait", left)
	}
	if got := take(session); len(got) != maxPerProcess || slices.Contains(got, "0") || slices.Contains(got, "stale") {
		t.Errorf("got %q", got)
	}
}
