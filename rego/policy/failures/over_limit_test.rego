package guardctl.rules.over_limit_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["over-limit"] as rule

test_denies_whatever_the_text if {
	rule.deny == {{"message": "why"}} with input as given.failure("limit")
}

test_allows_other_failures if {
	count(rule.deny) == 0 with input as given.failure("syntax")
}

test_denies_a_gap_once if {
	gap := given.gap("limit", "on_disk", false)
	rule.deny == {{"message": "gap"}} with input as gap
	rule.deny == {{"message": "gap"}} with input as object.union(given.failure("limit"), gap)
}
