// Package compat tests this checkout against each commit in releases.txt: the Go API, the command line,
// and what a release left on its users' disks. Each release is built from the repository's history.
package compat
