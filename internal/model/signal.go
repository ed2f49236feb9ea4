package model

import "slices"

// HarmlessSignals end and suspend nothing. After a change, `go generate ./rego` writes them into the policy's library.
var HarmlessSignals = []string{"0", "CONT", "WINCH", "CHLD", "URG"}

// HarmfulSignal reports whether a signal, named as in an Effect, may end or stop a process.
func HarmfulSignal(signal string) bool { return !slices.Contains(HarmlessSignals, signal) }
