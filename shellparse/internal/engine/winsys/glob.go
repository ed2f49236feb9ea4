package winsys

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Glob expands the wildcards in a slashed path, if it has any. If there may be more files, the last is unknown.
func Glob(c engine.Context, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?") {
		return []string{pattern}
	}
	return c.Glob(pattern, func(segment string) (func(string) bool, string) {
		if !strings.ContainsAny(segment, "*?") {
			return nil, segment
		}
		return func(name string) bool { return topology.Wildcard(segment, name) }, ""
	})
}
