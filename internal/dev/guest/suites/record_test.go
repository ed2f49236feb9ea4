//go:build guest

package suites

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

const recordings = wire.Dir + "/recorded/"

// TestRecord takes a snapshot in each situation, with what the daemons answer about its observed commands.
func TestRecord(t *testing.T) {
	sh(t, "rm -rf "+recordings+"; mkdir "+recordings)
	rows := observations(t)
	rows["docker-volume"] = nil // for case tables about an engine that cannot be asked
	rows["ssh-two-screens"] = nil
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		t.Run(name, func(t *testing.T) {
			a := start(t, name)
			commands := []string{"true"}
			for _, row := range rows[name] {
				commands = append(commands, a.placeholders().Fill(row.Command))
			}
			text, err := layOut(a.ask(wire.Request{Record: commands}).Snapshot, a.placeholders())
			if err == nil {
				err = os.WriteFile(recordings+name+".json", text, 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// TestRecordWire keeps what the daemons really send, for the tests of the code that reads it.
func TestRecordWire(t *testing.T) {
	start(t, "system-unit")
	sh(t, "systemctl show -- bot.service system.slice cron.service missing.service 'system-serial\\x2dgetty.slice' serial-getty@ttyS0.service"+
		" | grep -E '^($|(Id|Names|ActiveState|Can[A-Z][a-z]*|.*Isolate|KillMode|MainPID|Requi.*|B.*(To|By)|PartOf|Wants|Conflict.*)=)' >"+recordings+"systemctl-show.txt")

	t.Cleanup(func() { _, _ = try(removeAll) })
	sh(t, otherContainer+"docker run -d --name web -l tier=front -l a=b -p 127.0.0.1:8080:80 -v /usr:/usr:ro img sleep 1000000000000000000000 && "+
		"docker create --name idle img true")
	sh(t, `python3 -c 'import socket, sys
s = socket.socket(socket.AF_UNIX)
s.connect("/run/docker.sock")
s.send(b"GET /containers/json?all=1 HTTP/1.0\r\nHost: localhost\r\n\r\n")
sys.stdout.buffer.write(s.makefile("rb").read())' >`+recordings+"docker-list.http")
	sh(t, `for format in '' '{{.ID}} {{ .Names }}' 'table {{.Names}}\t{{.Image}}\t{{.State}}\t{{.Ports}}' '{{.Label "tier"}}:{{.Command}}'; do
		echo "== $format"; docker ps -a --format "$format"; done >`+recordings+"docker-ps.txt")
}

// layOut drops the kernel's threads and the figures of use, and gives each process and each answer a line.
func layOut(snapshot []byte, placeholders casetest.Placeholders) ([]byte, error) {
	var header map[string]json.RawMessage
	var lists struct {
		Processes []map[string]any
		Daemons   map[string]map[string]json.RawMessage
	}
	for _, into := range []any{&header, &lists} {
		if err := json.Unmarshal(snapshot, into); err != nil {
			return nil, err
		}
	}
	delete(header, "processes")
	delete(header, "daemons")
	header["placeholders"] = encode(placeholders)

	var processes, daemons []string
	for _, p := range lists.Processes {
		if len(p["argv"].([]any)) > 0 {
			delete(p, "usage")
			processes = append(processes, string(encode(p)))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(lists.Daemons)) {
		var answers []string
		for _, question := range slices.Sorted(maps.Keys(lists.Daemons[kind])) {
			answers = append(answers, fmt.Sprintf("%s:%s", encode(question), lists.Daemons[kind][question]))
		}
		daemons = append(daemons, fmt.Sprintf("%q:{\n%s\n}", kind, strings.Join(answers, ",\n")))
	}
	const layout = "%s,\"processes\":[\n%s\n],\"daemons\":{%s}}\n"
	return fmt.Appendf(nil, layout, bytes.TrimSuffix(encode(header), []byte("}")), strings.Join(processes, ",\n"), strings.Join(daemons, ",")), nil
}

func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
