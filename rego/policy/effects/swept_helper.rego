# METADATA
# title: Helpers and other agents, hit in passing
# description: >-
#   Denies a harmful effect on a helper of the runtime, such as an MCP server, or on another guarded agent, when
#   a name, pattern or port swept it up. Giving its PID is taken as meant.
package guardctl.rules["swept-helper"]

import data.guardctl.lib

deny contains {"effect": i, "pids": pids, "message": "it would sweep up a helper or another agent"} if {
	some i, effect in lib.harmful
	pids := {target.pid |
		some target in effect.targets
		target.role in {"helper", "peer"}
		target.swept
	}
	pids != set()
}
