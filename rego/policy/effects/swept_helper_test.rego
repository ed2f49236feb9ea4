package guardctl.rules.swept_helper_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["swept-helper"] as rule

test_denies_a_sweep if {
	every role in ["helper", "peer"] {
		rule.deny[denial] with input as given.effect({"targets": [given.swept(role)]})
		denial.pids == {7}
	}
}

test_allows_a_literal_pid if {
	every role in ["helper", "peer"] {
		count(rule.deny) == 0 with input as given.effect({"targets": [given.named(role)]})
	}
}

test_allows_sweeping_tasks if {
	count(rule.deny) == 0 with input as given.effect({"targets": [given.swept("task")]})
}

test_allows_a_probe if {
	count(rule.deny) == 0 with input as given.effect({"signal": "0", "targets": [given.swept("helper")]})
}
