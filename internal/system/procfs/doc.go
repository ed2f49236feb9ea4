// Package procfs reads Linux's /proc and socket tables with as few system calls as it can.
package procfs
