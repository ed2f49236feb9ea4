// Inprocess prints the median nanoseconds that guard.Check takes on the command it is given.
// It is a program of its own because a child's peak memory, as Linux reports it, is at least its parent's.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/guardctl/guardctl/guard"
)

func main() {
	dir, err := os.Getwd()
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: inprocess COMMAND")
	}
	times := make([]time.Duration, 1001)
	for i := range times {
		start := time.Now()
		decision := guard.Check(context.Background(), guard.Request{Text: os.Args[1], Dir: dir})
		times[i] = time.Since(start)
		if decision.Denied() || len(decision.Failures) > 0 {
			log.Fatalf("not an ordinary command: %+v", decision)
		}
	}
	slices.Sort(times)
	fmt.Println(times[len(times)/2].Nanoseconds())
}
