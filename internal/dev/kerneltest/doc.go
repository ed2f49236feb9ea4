// Package kerneltest tests the kernel service for real, in small guests. Nothing in it loads eBPF or signals on this machine.
package kerneltest
