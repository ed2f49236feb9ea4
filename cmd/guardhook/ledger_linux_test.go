package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func (d desk) ledgerFiles() []string {
	files, _ := filepath.Glob(filepath.Join(d.home, ".local/state/guardctl/sessions/*"))
	return files
}

// expectUsualVerdicts checks what must hold whatever became of the ledger.
func (s *standIn) expectUsualVerdicts() {
	s.t.Helper()
	s.expect(model.RuleProtectedProcess, "kill $PPID")
	s.expect("", "ls")
}

func (d desk) expectSession(id, lastCommand string) {
	d.t.Helper()
	all := d.ps()
	if len(all) != 1 || all[0].ID != id || all[0].Commands[len(all[0].Commands)-1].Text != lastCommand {
		d.t.Errorf("got %+v", all)
	}
}

func TestTheLedgerSurvivesTwoHundredHooksAtOnce(t *testing.T) {
	atDesk(t, func(d desk) {
		agent := d.claude("shop", "busy")
		line := agent.hookLine(model.Request{Text: "echo " + strings.Repeat("long ", 50)})
		if out := agent.run("for i in {1..200}; do " + line + " & done; wait"); out != "" {
			d.t.Errorf("the hooks said %s", out)
		}
		agent.expectUsualVerdicts()
		d.expectSession("busy", "ls")
		files := d.ledgerFiles()
		info, err := os.Stat(files[0])
		if must(d.t, err); len(files) != 1 || info.Size() > 33<<10 || info.Mode().Perm() != 0o600 {
			d.t.Errorf("%q, of %d bytes and mode %s", files, info.Size(), info.Mode())
		}
	})
}

func TestTheLedgerSurvivesAKilledHook(t *testing.T) {
	atDesk(t, func(d desk) {
		agent := d.claude("shop", "killed")
		agent.expect("", "true")
		file := d.ledgerFiles()[0]
		whole, err := os.ReadFile(file)
		must(d.t, err)
		for _, length := range []int{0, 1, len(whole) / 2, len(whole) - 30, len(whole) - 3} { // as a write that is cut short leaves it
			must(d.t, os.WriteFile(file, whole[:length], 0o600))
			agent.expectUsualVerdicts()
			d.expectSession("killed", "ls")
		}
		line := agent.hookLine(model.Request{Text: "true"})
		agent.run(fmt.Sprintf("for i in {1..100}; do %s & for ((j = 0; j < i * 10; j++)); do :; done; kill -9 $!; wait; done 2>/dev/null", line))
		agent.expectUsualVerdicts()
		d.expectSession("killed", "ls")
	})
}

func TestVerdictsNeedNoLedger(t *testing.T) {
	atDesk(t, func(d desk) {
		state := filepath.Join(d.home, ".local")
		must(d.t, os.Mkdir(state, 0o700))
		must(d.t, syscall.Mount("small", state, "tmpfs", 0, "size=16k"))
		defer syscall.Unmount(state, syscall.MNT_DETACH) //nolint:errcheck // it goes with the namespace
		filler := filepath.Join(state, "filler")
		if os.WriteFile(filler, make([]byte, 1<<20), 0o600) == nil {
			d.t.Fatal("the disk is not full")
		}
		agent := d.claude("shop", "full")
		peer := d.claude("blog", "peer")
		peer.detach("server")
		agent.expectUsualVerdicts()
		agent.expect(bystander, "pkill -f server")
		peer.exit()

		must(d.t, os.Remove(filler))
		agent.expectUsualVerdicts()
		if all := d.ps(); len(all) != 2 || all[1].ID != "full" {
			d.t.Errorf("once there is room: %+v", all)
		}

		must(d.t, syscall.Mount("", state, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		agent.expectUsualVerdicts()
		d.claude("shop", "read-only").expectUsualVerdicts()
	})
}
