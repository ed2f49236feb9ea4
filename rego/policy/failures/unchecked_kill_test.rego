package guardctl.rules.unchecked_kill_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["unchecked-kill"] as rule

test_denies_text_that_names_a_kill if {
	every kind in ["syntax", "crash"] {
		failures := [{"kind": kind, "message": "why", "names_kill": true}]
		rule.deny == {{"message": "why"}} with input as {"effects": [], "failures": failures}
	}
}

test_denies_once_an_effect_is_found if {
	count(rule.deny) == 1 with input as object.union(given.failure("crash"), given.effect({}))
}

test_allows_other_text if {
	every kind in ["syntax", "crash"] {
		count(rule.deny) == 0 with input as given.failure(kind)
	}
}

test_denies_a_typed_gap_that_names_a_kill if {
	every cause in ["budget", "syntax", "size", "option", "crash", "new"] {
		rule.deny == {{"message": "gap"}} with input as given.gap(cause, "typed", true)
		count(rule.deny) == 0 with input as given.gap(cause, "typed", false)
	}
}

test_denies_on_disk_what_more_work_would_have_read if {
	every cause in ["budget", "crash", "new"] {
		count(rule.deny) == 1 with input as given.gap(cause, "on_disk", true)
	}
}

test_allows_a_file_that_cannot_be_read if {
	every cause in ["syntax", "size", "option"] {
		count(rule.deny) == 0 with input as given.gap(cause, "on_disk", true)
	}
}

test_allows_a_harmless_gap_beside_an_effect if {
	count(rule.deny) == 0 with input as object.union(given.gap("budget", "typed", false), given.effect({}))
}

test_leaves_other_rules_their_gaps if {
	count(rule.deny) == 0 with input as given.gap("limit", "typed", true)
	count(rule.deny) == 0 with input as given.gap("deadline", "typed", true)
	count(rule.deny) == 0 with input as object.union(given.gap("option", "typed", true), given.effect({"resolved": false}))
}

test_denies_a_failure_and_its_gap_once if {
	every names_kill in [true, false] {
		both := object.union(given.failure("syntax"), given.gap("syntax", "typed", names_kill))
		count(rule.deny) == 1 with input as object.union(both, given.effect({}))
	}
}
