// Package identity says which build of guardctl is running, where, and for whom.
package identity

import (
	"os"
	"runtime/debug"
	"slices"
)

const modulePath = "github.com/guardctl/guardctl"

// release is set by release builds.
var release string

// Version is guardctl's version, also in a program that embeds it.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat([]*debug.Module{&info.Main}, info.Deps) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// Host is the machine's name, or empty.
func Host() string {
	name, _ := os.Hostname()
	return name
}
