//go:build !linux

package testenv

import "testing"

// InNamespaces skips the test: only Linux has PID namespaces.
func InNamespaces(t *testing.T) bool {
	t.Helper()
	t.Skip("needs Linux namespaces")
	return false
}
