package guardctl.rules.swept_bystander_test

import data.guardctl.fixtures_test as given
import data.guardctl.rules["swept-bystander"] as rule

swept(pid, owner, fields) := object.union({"pid": pid, "role": "other", "owner": owner, "swept": true, "sweep": 1}, fields)

on := {"settings": {"spare_bystanders": true}}

spared(targets) := pids if {
	pids := {pid | some pid in rule.deny[_].pids} with input as object.union(given.effect({"targets": targets}), on)
}

test_denies_a_peers_process if spared([swept(7, "peer", {"in_project": true})]) == {7}

test_denies_a_client if spared([swept(7, "ended", {"client": true})]) == {7}

test_denies_an_interpreters_name if spared([swept(7, "none", {"interpreter": true})]) == {7}

test_denies_a_stranger_along_with_the_agents_own if {
	every own in [swept(8, "this", {}), swept(8, "ended", {}), swept(8, "none", {"in_project": true})] {
		spared([swept(7, "none", {}), own]) == {7}
	}
}

test_allows_a_named_stranger if {
	every other in [swept(8, "none", {}), swept(8, "this", {"sweep": 2}), swept(8, "this", {"planned": true})] {
		spared([swept(7, "none", {}), other]) == set()
	}
}

test_allows_freeing_a_port if spared([swept(7, "none", {"listener": true}), swept(8, "this", {})]) == set()

test_allows_leftovers_and_the_project if {
	spared([swept(7, "ended", {"interpreter": true}), swept(8, "none", {"interpreter": true, "in_project": true})]) == set()
}

test_allows_a_literal_pid if spared([{"pid": 7, "role": "other", "owner": "peer", "swept": false}]) == set()

test_can_be_turned_off if {
	off := {"settings": {"spare_bystanders": false}}
	count(rule.deny) == 0 with input as object.union(given.effect({"targets": [swept(7, "peer", {})]}), off)
}

test_leaves_a_sweep_of_the_runtime_to_its_own_rule if spared([swept(7, "peer", {}), swept(8, "this", {"role": "runtime"})]) == set()
