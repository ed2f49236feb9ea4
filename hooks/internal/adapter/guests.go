package adapter

import (
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/payload"
)

// Guests are the runtimes that load another's hook file, so that nothing is installed for them.
var Guests = []*Adapter{&vsCode, &devin}

// guest returns the guest that sent a payload to a's hook, or nil.
func (a *Adapter) guest(message payload.Value) *Adapter {
	for _, guest := range Guests {
		if slices.Contains(guest.Borrows, a.Name) && guest.Claims(message) {
			return guest
		}
	}
	return nil
}

// hasAny reports whether a payload has one of the fields.
func hasAny(message payload.Value, fields ...string) bool { return message.Get(fields...) != nil }
