// Package testenv lets tests depend on tools and kernel features that a machine may lack.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// strictVar turns every skip for a missing tool or feature into a failure.
const strictVar = "GUARDCTL_TEST_STRICT"

// slowVar turns on the tests that a plain `go test ./...` leaves out.
const slowVar = "GUARDCTL_TEST_SLOW"

// Slow skips a test that takes many seconds or downloads something, unless slowVar is set.
func Slow(tb testing.TB) {
	tb.Helper()
	if os.Getenv(slowVar) == "" {
		tb.Skip("slow: set " + slowVar + "=1 to run it")
	}
}

// Unavailable skips the test, or fails it when strictVar is set.
func Unavailable(tb testing.TB, why string) {
	tb.Helper()
	if os.Getenv(strictVar) != "" {
		tb.Fatalf("%s (and %s is set)", why, strictVar)
	}
	tb.Skip(why)
}

// Need returns the path of a program that the test cannot do without.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Unavailable(tb, program+" is not installed")
	}
	return path
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
