// Package systemlog sends lines to the system's log: syslog or journald, macOS's unified log, or the Windows Event Log.
// It never waits for a log that is slow or full, and does not link package net, which would slow the start of every hook.
package systemlog

// tag is the name under which the lines appear.
const tag = "guardctl"

// A Level says how much a line matters. The values are syslog's.
type Level int

// The levels.
const (
	Warning Level = 4
	Notice  Level = 5
	Info    Level = 6
)
