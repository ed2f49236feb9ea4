# METADATA
# title: Shutdown, reboot and log-off
# description: >-
#   Denies ending the machine or the login session that the runtime runs in.
package guardctl.rules.power

deny contains {"effect": i, "message": "it would end the machine or the login session"} if {
	input.effects[i].action == "power"
}
