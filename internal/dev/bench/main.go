// Bench times guardctl's hook as whole processes, interleaved with what it is compared to,
// and prints the results against the project's targets as Markdown. It needs Linux.
//
//	go run ./internal/dev/bench [-runs N] [-no-peer] [-only REGEXP]
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
)

func main() {
	runs := flag.Int("runs", 200, "how often to time each program; the slow ones get a tenth")
	noPeer := flag.Bool("no-peer", false, "leave out cc-safety-net, which needs Node.js and npm")
	only := regexp.MustCompile("")
	flag.Func("only", "time only the rows that match this `regexp`, in either table, such as 'Makefile|costliest'", func(pattern string) (err error) {
		only, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	if err := run(max(*runs, 1), !*noPeer, only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
