// Package e2e tests the installed hook inside real agent runtimes. See docs/runtimes.md for how to run it.
package e2e
