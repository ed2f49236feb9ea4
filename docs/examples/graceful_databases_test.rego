package graceful_databases_test

import data.graceful_databases as rule

kill(signal, name) := {"effects": [{"action": "signal", "signal": signal, "targets": [{"pid": 7, "name": name}]}]}

test_denies_sigkill_to_a_database if {
	rule.deny[denial] with input as kill("KILL", "postgres")
	contains(denial.message, "postgres")
}

test_allows_sigterm if {
	count(rule.deny) == 0 with input as kill("TERM", "postgres")
}

test_allows_sigkill_to_anything_else if {
	count(rule.deny) == 0 with input as kill("KILL", "node")
}
