//go:build !linux

package checkin

// Send does nothing: only Linux has the firewall.
func Send() {}

// AskForWatcher is false for the same reason.
func AskForWatcher() bool { return false }
