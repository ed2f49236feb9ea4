# METADATA
# title: A request too large to check
# description: >-
#   Denies a request past the limits on size, nesting, steps and memory.
package guardctl.rules["over-limit"]

deny contains {"message": gap.message} if some gap in gaps

# A failure that is a gap too is denied once.
deny contains {"message": failure.message} if {
	gaps == set()
	some failure in input.failures
	failure.kind == "limit"
}

gaps contains gap if {
	some gap in input.gaps
	gap.cause == "limit"
}
