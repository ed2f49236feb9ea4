package guardctl.fixtures_test

# effect is an input with one typed, resolved SIGTERM, changed by fields.
effect(fields) := {"effects": [object.union(
	{"action": "signal", "signal": "TERM", "origin": "typed", "resolved": true, "targets": [], "work_follows": false},
	fields,
)]}

swept(role) := {"pid": 7, "role": role, "swept": true}

named(role) := {"pid": 7, "role": role, "swept": false}

# failure is an input with one failure and no effect.
failure(kind) := {"effects": [], "failures": [{"kind": kind, "message": "why"}]}

# gap is an input with one gap and no effect.
gap(cause, origin, names_kill) := {
	"effects": [],
	"gaps": [{"cause": cause, "message": "gap", "origin": origin, "route": [], "names_kill": names_kill}],
}
