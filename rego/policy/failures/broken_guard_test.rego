package guardctl.rules.broken_guard_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["broken-guard"] as rule

test_denies_a_harmful_effect if {
	every kind in ["config", "policy", "processes"] {
		rule.deny == {{"message": "why"}} with input as object.union(given.failure(kind), given.effect({}))
	}
}

test_allows_a_probe if {
	count(rule.deny) == 0 with input as object.union(given.failure("config"), given.effect({"signal": "0"}))
}

test_allows_a_command_without_effects if {
	count(rule.deny) == 0 with input as given.failure("policy")
}
