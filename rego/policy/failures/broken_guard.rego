# METADATA
# title: A harmful effect that cannot be judged in full
# description: >-
#   Denies every harmful effect while the configuration or the added policy is broken, or the process table
#   cannot be read. Other commands go on working.
package guardctl.rules["broken-guard"]

import data.guardctl.lib

deny contains {"message": failure.message} if {
	some failure in input.failures
	failure.kind in {"config", "policy", "processes"}
	lib.harmful != {}
}
