# METADATA
# title: Removing or disabling the guard
# description: >-
#   Denies a command or file edit that would take the guard away from the running agent.
package guardctl.rules.tamper

deny contains {"effect": i, "message": "it would remove or disable the guard"} if {
	input.effects[i].action == "tamper"
}
