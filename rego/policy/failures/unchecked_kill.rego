# METADATA
# title: A kill in text that could not be checked
# description: >-
#   When the request does not parse, or the analyser crashes or runs out of time, denies if the text names a
#   killing program or call, or if an effect had been found.
package guardctl.rules["unchecked-kill"]

deny contains {"message": failure.message} if {
	some failure in input.failures
	failure.kind in {"syntax", "crash", "deadline"}
	may_kill(failure)
}

may_kill(failure) if failure.names_kill

may_kill(_) if input.effects[_]
