package isolation_test

import (
	"context"
	"log"

	"github.com/guardctl/guardctl/watchdog/isolation"
)

func ExampleBoundary_Command() {
	ctx := context.Background()
	boundary := isolation.Boundary{Guardctl: "/usr/local/bin/guardctl", Mechanism: isolation.Auto}

	// The server outlives the command that starts it.
	if err := boundary.Command(ctx, "sh", "-c", "python3 -m http.server & echo $! >server.pid").Run(); err != nil {
		log.Fatal(err)
	}
	// A later command can stop it. Neither can signal this program.
	if err := boundary.Command(ctx, "sh", "-c", "kill $(cat server.pid)").Run(); err != nil {
		log.Fatal(err)
	}
}

func ExampleProbe() {
	if err := isolation.Probe(context.Background(), "/usr/local/bin/guardctl", isolation.PIDNS); err != nil {
		log.Print(err)
	}
}
