package topology

// MadeUp reports whether the table has given a PID to a process that the command would start.
func (t *Table) MadeUp(pid int) bool {
	return pid >= firstPlannedPID && pid <= firstPlannedPID+4*t.plannedCount && pid%4 == 0
}
