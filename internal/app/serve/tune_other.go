//go:build !linux

package serve

func keepProcessesOpen() {}
