# METADATA
# title: The runtime and what it depends on
# description: >-
#   Denies a harmful effect on the runtime, an ancestor, a companion or a process that the configuration
#   declares, however the process was selected.
package guardctl.rules["protected-process"]

import data.guardctl.lib

deny contains {"effect": i, "pids": pids, "message": "it would hit a protected process"} if {
	some i, effect in lib.harmful
	pids := {target.pid |
		some target in effect.targets
		target.role in {"runtime", "ancestor", "companion", "declared"}
	}
	pids != set()
}
