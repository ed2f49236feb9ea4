//go:build !linux

package topology

// newNamespaceSource has no processes: only Linux has PID namespaces.
func newNamespaceSource(int) source { return recordedSource{} }
