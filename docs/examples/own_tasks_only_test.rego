package own_tasks_only_test

import data.own_tasks_only as rule

kill(signal, role) := {"effects": [{
	"action": "signal", "signal": signal, "resolved": true,
	"targets": [{"pid": 7, "role": role}],
}]}

test_denies_a_stranger if {
	rule.deny[denial] with input as kill("TERM", "other")
	denial.pids == {7}
}

test_allows_a_task if {
	count(rule.deny) == 0 with input as kill("KILL", "task")
}

test_allows_probing_a_stranger if {
	count(rule.deny) == 0 with input as kill("0", "other")
}

test_denies_an_unknown_target_on_disk if {
	effect := {"action": "signal", "signal": "TERM", "origin": "on_disk", "resolved": false, "targets": []}
	count(rule.deny) == 1 with input as {"effects": [effect]}
}
