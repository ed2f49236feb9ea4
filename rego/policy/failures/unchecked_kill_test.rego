package guardctl.rules.unchecked_kill_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["unchecked-kill"] as rule

test_denies_text_that_names_a_kill if {
	every kind in ["syntax", "crash", "deadline"] {
		failures := [{"kind": kind, "message": "why", "names_kill": true}]
		rule.deny == {{"message": "why"}} with input as {"effects": [], "failures": failures}
	}
}

test_denies_once_an_effect_is_found if {
	count(rule.deny) == 1 with input as object.union(given.failure("crash"), given.effect({}))
}

test_allows_other_text if {
	every kind in ["syntax", "crash", "deadline"] {
		count(rule.deny) == 0 with input as given.failure(kind)
	}
}
