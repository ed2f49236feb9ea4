# METADATA
# title: Other people's work, hit in passing
# description: >-
#   Denies a name, pattern, port or lookup that sweeps up another live session's process, a mere client of the port,
#   or the user's process outside the project along with the agent's own or by an interpreter's name alone. Giving a
#   PID is taken as meant. The setting spare_bystanders = false turns it off.
package guardctl.rules["swept-bystander"]

import data.guardctl.lib

deny contains {"effect": i, "pids": pids, "message": "it would sweep up a process that is not this session's"} if {
	input.settings.spare_bystanders
	some i, effect in lib.harmful
	not hits_protected(effect)
	pids := {target.pid |
		some target in effect.targets
		target.sweep
		target.role in {"task", "other"} # the others have rules of their own
		bystander(target)
	}
	pids != set()
}

# hits_protected holds for an effect that protected-process denies, which says more.
hits_protected(effect) if effect.targets[_].role in {"runtime", "ancestor", "companion", "declared"}

bystander(target) if target.owner == "peer"

bystander(target) if target.client

bystander(target) if {
	target.owner == "none"
	not target.in_project
	not target.listener
	careless(target)
}

careless(target) if target.interpreter

careless(target) if target.sweep in aimed_here

# aimed_here holds the sweeps that hit something of the agent's: its own, a leftover, or a process in the project.
aimed_here contains target.sweep if {
	target := lib.harmful[_].targets[_]
	not target.planned
	belongs_here(target)
}

belongs_here(target) if target.owner in {"this", "ended"}

belongs_here(target) if target.in_project
