# METADATA
# title: Unbounded forking
# description: >-
#   Denies a command that starts processes without limit, which starves the runtime.
package guardctl.rules["fork-bomb"]

deny contains {"effect": i, "message": "it would start processes without limit"} if {
	input.effects[i].action == "fork_bomb"
}
