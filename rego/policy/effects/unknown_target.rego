# METADATA
# title: A typed kill whose target cannot be worked out
# description: >-
#   Denies a harmful effect with unknown targets when it comes from this request. In a file already on disk it is
#   allowed, since projects are full of scripts that stop their own daemons. A request to a daemon is denied only
#   on a positive match.
package guardctl.rules["unknown-target"]

import data.guardctl.lib

deny contains {"effect": i, "message": "its target cannot be worked out"} if {
	some i, effect in lib.harmful
	effect.origin == "typed"
	not effect.resolved

	# The exceptions: "stop" asks a daemon, and rules of their own deny the others whatever they hit.
	not effect.action in {"stop", "power", "fork_bomb", "tamper"}
}
