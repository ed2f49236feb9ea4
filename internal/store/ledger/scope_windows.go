package ledger

import "os"

// Scope names the machine. A birth is a date here, so it already tells one boot from another.
func Scope() string {
	name, _ := os.Hostname()
	return "host " + name
}
