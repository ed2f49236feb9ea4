package guardctl.rules.fork_bomb_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["fork-bomb"] as rule

test_denies_typed_or_on_disk if {
	every origin in ["typed", "on_disk"] {
		rule.deny[denial] with input as given.effect({"action": "fork_bomb", "origin": origin})
		denial.effect == 0
	}
}

test_allows_other_actions if {
	count(rule.deny) == 0 with input as given.effect({"action": "stop"})
}
