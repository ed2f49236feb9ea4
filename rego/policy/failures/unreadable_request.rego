# METADATA
# title: A request that cannot be read
# description: >-
#   Denies a payload that is malformed, or of a version, kind or dialect that is not known.
package guardctl.rules["unreadable-request"]

deny contains {"message": failure.message} if {
	some failure in input.failures
	failure.kind == "payload"
}
