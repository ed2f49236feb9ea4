//go:build guest

package suites

import (
	"bytes"
	"context"
	_ "embed"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// patience bounds every wait. An emulated guest on a busy host is very slow.
const patience = 5 * time.Minute

//go:embed furnish.sh
var furnish string

func TestMain(m *testing.M) {
	if options, _ := os.ReadFile("/proc/cmdline"); !bytes.Contains(options, []byte("guardctl.guest")) {
		log.Fatal("these tests stop services and exhaust memory: run them with .ci/guest.sh")
	}
	if os.Getpid() == 1 { // a test that runs itself again in new namespaces
		os.Exit(m.Run())
	}
	const install = asDev + "sh -c 'mkdir -p ~/.claude ~/shop && guardctl install claude-code'"
	for _, script := range []string{install, furnish} {
		if output, err := try(script); err != nil {
			log.Fatalf("setting up: %v\n%s", err, output)
		}
	}
	os.Exit(m.Run())
}

// asDev runs the program that follows as the user dev, without a login session.
const asDev = "setpriv --reuid dev --regid dev --init-groups env HOME=/home/dev USER=dev XDG_RUNTIME_DIR=/run/user/1000 "

// sh runs a script as root, and returns its output. The script must succeed.
func sh(t *testing.T, script string) string {
	t.Helper()
	output, err := try(script)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

// try is sh for a script that may fail.
func try(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.WaitDelay = 5 * time.Second
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// await polls until a condition holds.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
