# METADATA
# title: A kill in text that could not be checked
# description: >-
#   Denies a gap whose unread text names a killing program or call, except in a file on disk that is too large,
#   does not parse or has an unknown option. When the request does not parse or the analyser crashes, it also
#   denies if an effect had been found.
package guardctl.rules["unchecked-kill"]

deny contains {"message": gap.message} if some gap in hiding_a_kill

deny contains {"message": failure.message} if {
	some failure in input.failures
	failure.kind in {"syntax", "crash"}
	may_kill(failure)
	not denied_as_gap(failure)
}

hiding_a_kill contains gap if {
	some gap in input.gaps
	gap.names_kill
	not excused(gap)
}

# over-limit and try-again deny these, whatever they name.
excused(gap) if gap.cause in {"limit", "deadline"}

excused(gap) if {
	gap.cause in {"syntax", "size", "option"}
	gap.origin != "typed"
}

# The option left a target unknown, and unknown-target judges that.
excused(gap) if {
	gap.cause == "option"
	some effect in input.effects
	effect.origin == "typed"
	not effect.resolved
}

may_kill(failure) if failure.names_kill

may_kill(_) if input.effects[_]

denied_as_gap(failure) if {
	some gap in hiding_a_kill
	gap.cause == failure.kind
}
