# METADATA
# title: A pattern that ends the command itself
# description: >-
#   Denies a pattern that matches the command's own shell, subshell or script while real work follows, because that
#   work would silently never run.
package guardctl.rules["own-shell"]

import data.guardctl.lib

deny contains {"effect": i, "pids": pids, "message": "it would end its own shell before the rest runs"} if {
	some i, effect in lib.harmful
	effect.work_follows
	pids := {target.pid |
		some target in effect.targets
		target.role == "shell"
		target.swept
	}
	pids != set()
}
