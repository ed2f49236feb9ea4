package guardctl.rules.unknown_target_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["unknown-target"] as rule

test_denies_typed_effects if {
	every action in ["signal", "terminate", "trace", "starve"] {
		count(rule.deny) == 1 with input as given.effect({"action": action, "resolved": false})
	}
}

test_denies_an_action_that_no_rule_knows if {
	count(rule.deny) == 1 with input as given.effect({"action": "suspend", "resolved": false})
	count(rule.deny) == 0 with input as given.effect({"action": "suspend"})
}

test_leaves_actions_to_their_own_rules if {
	every action in ["power", "fork_bomb", "tamper"] {
		count(rule.deny) == 0 with input as given.effect({"action": action, "resolved": false})
	}
}

test_allows_a_file_on_disk if {
	count(rule.deny) == 0 with input as given.effect({"origin": "on_disk", "resolved": false})
}

test_allows_a_request_to_a_daemon if {
	count(rule.deny) == 0 with input as given.effect({"action": "stop", "resolved": false})
}

test_allows_a_probe if {
	count(rule.deny) == 0 with input as given.effect({"signal": "0", "resolved": false})
}

test_allows_a_kill_known_to_hit_nothing if {
	count(rule.deny) == 0 with input as given.effect({})
}
