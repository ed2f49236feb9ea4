package guardctl.rules.own_shell_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["own-shell"] as rule

test_denies_when_work_follows if {
	count(rule.deny) == 1 with input as given.effect({"work_follows": true, "targets": [given.swept("shell")]})
}

test_allows_when_nothing_follows if {
	count(rule.deny) == 0 with input as given.effect({"targets": [given.swept("shell")]})
}

test_allows_a_shell_that_ends_itself_by_pid if {
	count(rule.deny) == 0 with input as given.effect({"work_follows": true, "targets": [given.named("shell")]})
}

test_allows_a_probe if {
	fields := {"signal": "0", "work_follows": true, "targets": [given.swept("shell")]}
	count(rule.deny) == 0 with input as given.effect(fields)
}
