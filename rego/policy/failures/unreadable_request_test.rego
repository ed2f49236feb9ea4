package guardctl.rules.unreadable_request_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["unreadable-request"] as rule

test_denies_whatever_the_text if {
	rule.deny == {{"message": "why"}} with input as given.failure("payload")
}

test_allows_other_failures if {
	count(rule.deny) == 0 with input as given.failure("syntax")
}
