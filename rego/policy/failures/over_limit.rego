# METADATA
# title: A request too large to check
# description: >-
#   Denies a request past the limits on size and nesting.
package guardctl.rules["over-limit"]

deny contains {"message": failure.message} if {
	some failure in input.failures
	failure.kind == "limit"
}
