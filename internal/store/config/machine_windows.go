package config

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// machineDir asks the system for its drive. %ProgramData% and the known folder both follow the environment.
func machineDir() string {
	drive := "C:"
	if dir, err := windows.GetSystemWindowsDirectory(); err == nil {
		drive = filepath.VolumeName(dir)
	}
	return drive + `\ProgramData\` + appName
}
