package ledger

import "os"

// scope names the machine. A birth is a date here, so it already tells one boot from another.
func scope() string {
	name, _ := os.Hostname()
	return "host " + name
}
