package inspect

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// shellStays reports whether the runtime has its shell run more after the command. It goes by the mark on the
// command's environment and not by the request's runtime, since other runtimes speak the same protocol.
func (in *Inspector) shellStays(request model.Request, table *topology.Table) bool {
	isSet := func(marker string) bool {
		name, want, _ := strings.Cut(marker, "=")
		if request.Env != nil && !table.Recorded() {
			return request.Env[name] == want
		}
		value, _ := table.LookupEnv(name)
		return value == want
	}
	return slices.ContainsFunc(in.options.Profiles, func(p model.Profile) bool {
		return p.ShellStays && slices.ContainsFunc(p.Markers, isSet)
	})
}
