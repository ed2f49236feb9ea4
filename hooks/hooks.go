// Package hooks connects agent runtimes to the guard. It reads a runtime's
// payload as requests, answers in that runtime's protocol, and installs the hook.
// It judges nothing itself, and does not link the policy engine.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard, and at most [Profiles] from here.
package hooks

import (
	"fmt"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/installer"
	"github.com/guardctl/guardctl/internal/model"
)

// Generic names the protocol for runtimes that have no adapter: the payload is a request as JSON.
const Generic = "generic"

// Runtimes lists the names of the runtimes that have an adapter.
func Runtimes() []string {
	names := make([]string, len(adapter.All))
	for i, a := range adapter.All {
		names[i] = a.Name
	}
	return names
}

// Profiles describes the runtimes to the guard.
func Profiles() []model.Profile {
	profiles := make([]model.Profile, len(adapter.All), len(adapter.All)+len(adapter.Guests))
	for i, a := range adapter.All {
		profiles[i] = a.Profile
		profiles[i].GuardFiles = func(dir string) []model.GuardFile { return installer.GuardFiles(a, adapter.Here(dir)) }
		if a.Shell != nil {
			profiles[i].RoutedShell = func(r model.Request) (string, string) { return a.Shell(adapter.Here(r.Dir), r.Tool) }
		}
	}
	for _, guest := range adapter.Guests {
		profiles = append(profiles, guest.Profile)
	}
	return profiles
}

func find(runtime string) (*adapter.Adapter, error) {
	if a := adapter.Find(runtime); a != nil {
		return a, nil
	}
	return nil, fmt.Errorf("unknown runtime %q; the runtimes are %s", runtime, strings.Join(Runtimes(), ", "))
}
