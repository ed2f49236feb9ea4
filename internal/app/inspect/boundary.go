package inspect

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/topology"
)

// boundaryFor returns the test of whether a request will be isolated, or nil if it cannot be.
func boundaryFor(request model.Request) topology.Boundary {
	if request.Kind != model.KindShell || request.Runtime == "" {
		return nil
	}
	return func(runtimePID int, profile model.Profile) (int, bool) {
		if profile.Name != request.Runtime || profile.RoutedShell == nil {
			return 0, false
		}
		shell, settingsFile := profile.RoutedShell(request)
		return boundary.Routed(runtimePID, shell, settingsFile)
	}
}
