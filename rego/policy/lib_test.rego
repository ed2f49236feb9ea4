package guardctl.lib_test

import data.guardctl.fixtures_test as given
import data.guardctl.lib

test_probes_and_wakeups_are_harmless if {
	every signal in ["0", "CONT", "WINCH", "CHLD", "URG"] {
		lib.harmful == {} with input as given.effect({"signal": signal})
	}
}

test_other_signals_are_harmful if {
	every signal in ["TERM", "KILL", "STOP", "USR1", "RTMIN", "unknown"] {
		lib.harmful[0] with input as given.effect({"signal": signal})
	}
}

test_only_a_signal_can_be_harmless if {
	lib.harmful[0] with input as given.effect({"action": "terminate", "signal": "0"})
}
