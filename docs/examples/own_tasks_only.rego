# METADATA
# title: Kill only what this agent started
# description: >-
#   Denies a harmful effect on any process that the agent's commands did not start, and a kill
#   whose target cannot be worked out, even in a script that was already on disk.
package own_tasks_only

import data.guardctl.lib

deny contains {"effect": i, "pids": pids, "message": "this agent may stop only what it started"} if {
	some i, effect in lib.harmful
	pids := {target.pid |
		some target in effect.targets
		not target.role in {"task", "shell"}
	}
	count(pids) > 0
}

deny contains {"effect": i, "message": "this agent may stop only processes that can be identified"} if {
	some i, effect in lib.harmful
	effect.action in {"signal", "terminate"}
	not effect.resolved
}
