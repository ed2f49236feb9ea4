//go:build !linux

package checkin

// Send does nothing: only Linux has the firewall.
func Send() {}
