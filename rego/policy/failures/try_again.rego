# METADATA
# title: A check that ran out of time
# description: >-
#   Denies whatever was not checked in time, so that a blocked system call or a stalled machine lets nothing through.
package guardctl.rules["try-again"]

deny contains {"message": gap.message} if some gap in gaps

# A failure that is a gap too is denied once.
deny contains {"message": failure.message} if {
	gaps == set()
	some failure in input.failures
	failure.kind == "deadline"
}

gaps contains gap if {
	some gap in input.gaps
	gap.cause == "deadline"
}
