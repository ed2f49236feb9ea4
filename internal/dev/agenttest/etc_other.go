//go:build !linux

package agenttest

import "testing"

func replaceEtc(t *testing.T, _ string) {
	t.Helper()
	t.Skip("needs Linux namespaces")
}

func volatileDir(t *testing.T) string { return t.TempDir() }

func replaceTmp(*testing.T, ...string) {}
