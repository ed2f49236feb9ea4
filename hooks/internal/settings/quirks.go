package settings

import (
	"bytes"
	"strings"

	"github.com/tailscale/hujson"
)

// Quirks are the ways in which a file departs from standard JSON. Runtimes differ in which they accept.
type Quirks uint8

// The quirks.
const (
	ByteOrderMark Quirks = 1 << iota
	Comments
	TrailingCommas

	AllQuirks = ByteOrderMark | Comments | TrailingCommas
)

func (q Quirks) String() string {
	var names []string
	for i, name := range []string{"a byte-order mark", "comments", "trailing commas"} {
		if q&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// Quirks returns those that the file has.
func (d *JSON) Quirks() Quirks {
	var found Quirks
	if d.mark != "" {
		found |= ByteOrderMark
	}
	for v := range d.root.All() {
		var last *hujson.Value
		var closing hujson.Extra
		switch container := v.Value.(type) {
		case *hujson.Object:
			if closing = container.AfterExtra; len(container.Members) > 0 {
				last = &container.Members[len(container.Members)-1].Value
			}
		case *hujson.Array:
			if closing = container.AfterExtra; len(container.Elements) > 0 {
				last = &container.Elements[len(container.Elements)-1]
			}
		}
		if last != nil && last.AfterExtra != nil {
			found |= TrailingCommas
		}
		for _, extra := range []hujson.Extra{v.BeforeExtra, v.AfterExtra, closing} {
			if len(bytes.TrimSpace(extra)) > 0 {
				found |= Comments
			}
		}
	}
	return found
}
