//go:build !linux

package service

import (
	"context"
	"errors"
	"io"
)

var errNotLinux = errors.New("the kernel service needs Linux; the hook and the watcher work without it")

// Run fails: only Linux has the service.
func Run(context.Context, io.Writer) error { return errNotLinux }

// StandIn fails likewise.
func StandIn() error { return errNotLinux }

// NewPlan fails likewise.
func NewPlan() (Plan, error) { return Plan{}, errNotLinux }

// Install fails likewise.
func Install() error { return errNotLinux }

// Uninstall fails likewise.
func Uninstall() error { return errNotLinux }

// Traces finds none.
func Traces() []string { return nil }
