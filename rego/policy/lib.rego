# METADATA
# description: Definitions that the built-in rules share. Added policy gets a copy of its own.
package guardctl.lib

# harmless holds for a signal that ends and suspends nothing.
harmless(effect) if {
	effect.action == "signal"
	effect.signal in {"0", "CONT", "WINCH", "CHLD", "URG"} # generated from model.HarmlessSignals
}

# harmful maps the index of every other effect to that effect.
harmful[i] := effect if {
	some i, effect in input.effects
	not harmless(effect)
}
