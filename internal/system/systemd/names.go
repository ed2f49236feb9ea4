package systemd

import (
	"path"
	"slices"
	"strings"
)

// FullName adds the suffix that systemctl assumes.
func FullName(name string) string {
	const suffixes = ".service .scope .slice .target .socket .timer .mount .automount .swap .device .path"
	if slices.Contains(strings.Fields(suffixes), path.Ext(name)) || strings.ContainsAny(name, "*?[") {
		return name
	}
	return name + ".service"
}

// Matches reports whether a full name or a glob selects a unit's name.
func Matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, `\`, `\\`), name)
	return matched
}

func isName(name string) bool {
	const allowed = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:_.@-\`
	return name != "" && strings.Trim(name, allowed) == ""
}

// ShutsDown knows the targets whose start ends their manager.
func ShutsDown(name string) bool {
	const targets = "reboot poweroff halt kexec soft-reboot shutdown exit ctrl-alt-del runlevel0 runlevel6"
	target, isTarget := strings.CutSuffix(name, ".target")
	return isTarget && slices.Contains(strings.Fields(targets), target)
}

// IsLimit reports whether an assignment of `systemctl set-property` can starve a unit.
func IsLimit(assignment string) bool {
	name, value, _ := strings.Cut(assignment, "=")
	return slices.Contains([]string{"MemoryMax", "MemoryHigh", "MemoryLimit", "TasksMax", "CPUQuota"}, name) && value != "" && value != "infinity"
}
