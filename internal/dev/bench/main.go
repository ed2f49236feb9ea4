// Bench times guardctl's hook as whole processes, interleaved with what it is compared to,
// and prints the results against the project's targets as Markdown. It needs Linux.
//
//	go run ./internal/dev/bench [-runs N] [-no-peer]
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	runs := flag.Int("runs", 200, "how often to time each program; the slow ones get a tenth")
	noPeer := flag.Bool("no-peer", false, "leave out cc-safety-net, which needs Node.js and npm")
	flag.Parse()
	if err := run(max(*runs, 1), !*noPeer); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
