package doctor

import (
	"github.com/guardctl/guardctl/internal/app/pull"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/systemlog"
)

// checkFleet looks at the bundles and the system log, where the configuration names any. It fetches and sends nothing.
func checkFleet() []Check {
	var checks []Check
	for _, bundle := range pull.Statuses(config.Dirs()) {
		command := "guardctl policy pull --scope user"
		if bundle.Scope == config.Machine {
			command = "sudo guardctl policy pull"
		}
		check := Check{Area: Guard, Name: string(bundle.Scope) + " bundle", Detail: bundle.Summary()}
		checks = append(checks, check.or(bundle.Trouble(), Warning, "run `"+command+"`, and have a timer repeat it"))
	}
	if config.SendsToSystemLog() {
		check := Check{Area: Guard, Name: "system log", Detail: "records are sent there too"}
		checks = append(checks, check.or(systemlog.Check(), Warning, "start the system's logger; verdicts do not depend on it"))
	}
	return checks
}
