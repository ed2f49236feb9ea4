package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableColour asks the console to interpret colour sequences, which older ones cannot.
func enableColour(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
