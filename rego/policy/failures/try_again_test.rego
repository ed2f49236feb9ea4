package guardctl.rules.try_again_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["try-again"] as rule

test_denies_whatever_the_text if {
	rule.deny == {{"message": "why"}} with input as given.failure("deadline")
	rule.deny == {{"message": "gap"}} with input as given.gap("deadline", "on_disk", false)
}

test_denies_once if {
	count(rule.deny) == 1 with input as object.union(given.failure("deadline"), given.gap("deadline", "typed", true))
}

test_allows_other_gaps if {
	count(rule.deny) == 0 with input as given.gap("budget", "typed", true)
}
