package guardctl.rules.protected_process_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["protected-process"] as rule

test_denies_each_protected_role_and_action if {
	every role in ["runtime", "ancestor", "companion", "declared"] {
		every action in ["signal", "terminate", "stop", "trace", "starve"] {
			targets := [{"pid": 9, "role": "task"}, given.named(role)]
			rule.deny[denial] with input as given.effect({"action": action, "targets": targets})
			denial.pids == {7}
			denial.effect == 0
		}
	}
}

test_denies_a_match_on_disk_whose_other_targets_are_unknown if {
	fields := {"origin": "on_disk", "resolved": false, "targets": [given.swept("runtime")]}
	count(rule.deny) == 1 with input as given.effect(fields)
}

test_allows_other_roles if {
	every role in ["helper", "peer", "shell", "task", "other"] {
		count(rule.deny) == 0 with input as given.effect({"targets": [given.swept(role)]})
	}
}

test_allows_a_probe if {
	count(rule.deny) == 0 with input as given.effect({"signal": "0", "targets": [given.named("runtime")]})
}
