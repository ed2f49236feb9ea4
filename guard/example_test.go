package guard_test

import (
	"context"
	"fmt"
	"os"

	"github.com/guardctl/guardctl/guard"
)

// A runtime checks each command before it starts it. This process is the runtime.
func Example() {
	g := guard.New(guard.Options{NoLog: true})
	for _, request := range []guard.Request{
		{Text: "git commit -m 'never run pkill node'"},
		{Kind: guard.KindSignal, PID: os.Getpid(), Signal: "KILL"},
	} {
		if decision := g.Check(context.Background(), request); decision.Denied() {
			fmt.Println("refused by", decision.Denials[0].Rule) // give decision.Reason to the model
			continue
		}
		fmt.Println("run it")
	}
	// Output:
	// run it
	// refused by protected-process
}

// A snapshot makes a decision repeatable.
func ExampleOptions_snapshot() {
	snapshot := `{"version": 1, "os": "linux", "host": 4120, "processes": [
		{"pid": 4120, "ppid": 1, "name": "node", "argv": ["node", "/opt/agent/cli.js"], "user": "dev"},
		{"pid": 4377, "ppid": 4120, "name": "node", "argv": ["node", "server.js"], "user": "dev",
		 "sockets": [{"proto": "tcp", "state": "listen", "local_port": 3000}]}]}`
	g := guard.New(guard.Options{Snapshot: []byte(snapshot), NoLog: true})
	fmt.Println(g.Check(context.Background(), guard.Request{Text: "pkill node; npm start"}).Reason)
	// Output:
	// Blocked: `pkill node` would send SIGTERM to the agent that is running this command.
	// No part of the command ran. Run instead: kill 4377; npm start
	// It would hit:
	//   4120  node /opt/agent/cli.js  the agent runtime; its name matches "node"
	// The command above stops only:
	//   4377  node server.js  started by this agent; listening on 3000
	// Approval and YOLO mode do not lift this.
}
