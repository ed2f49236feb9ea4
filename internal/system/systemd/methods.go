package systemd

import (
	"slices"
	"strings"
)

// CommandFor returns the systemctl or loginctl command that does what a D-Bus client's arguments ask of systemd or logind.
// It is nil for a method that stops nothing.
func CommandFor(args []string, onUserBus bool) []string {
	for i, arg := range args {
		method := strings.TrimSuffix(arg[strings.LastIndex(arg, ".")+1:], "WithFlags")
		values := methodValues(args[i+1:])
		switch method {
		case "Reboot", "PowerOff", "Halt", "KExec", "SoftReboot", "ScheduleShutdown":
			return []string{"systemctl", "reboot"}
		case "TerminateSession":
			return append([]string{"loginctl", "terminate-session"}, values...)
		case "TerminateUser":
			return append([]string{"loginctl", "terminate-user"}, values...)
		}
		if verb := verbOf(method); verb != "" && len(values) > 0 {
			command := []string{"systemctl", verb}
			if method == "KillUnit" {
				command = append(command, "--signal="+values[len(values)-1])
			}
			if onUserBus {
				command = append(command, "--user")
			}
			return append(command, "--", values[0])
		}
	}
	return nil
}

func verbOf(method string) string {
	switch method {
	case "StopUnit":
		return "stop"
	case "StartUnit":
		return "start"
	case "RestartUnit", "TryRestartUnit":
		return "restart"
	case "ReloadOrRestartUnit", "ReloadOrTryRestartUnit":
		return "reload-or-restart"
	case "KillUnit":
		return "kill"
	case "FreezeUnit":
		return "freeze"
	}
	return ""
}

// methodValues drops busctl's signature, dbus-send's types and gdbus's quotes.
func methodValues(args []string) []string {
	if len(args) > 1 && slices.Contains([]string{"s", "ss", "ssi", "u"}, args[0]) {
		return args[1:]
	}
	var values []string
	for _, arg := range args {
		for _, kind := range []string{"string:", "uint32:", "int32:"} {
			arg = strings.TrimPrefix(arg, kind)
		}
		values = append(values, strings.Trim(arg, `"'`))
	}
	return values
}
