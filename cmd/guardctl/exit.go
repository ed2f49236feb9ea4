package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/text/termtext"
)

// statusError is the exit status for an error that names no other.
const statusError = 2

// An exitError ends the program with a chosen status. Its cause, if it has one, is printed first.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.cause.Error()
}

func (e exitError) Unwrap() error { return e.cause }

// exitWith returns an error that ends the program with status. With a nil cause nothing is printed.
func exitWith(status int, cause error) error { return exitError{status, cause} }

// A hintedError comes with something to try.
type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

// withHint adds a line of advice to err.
func withHint(err error, format string, args ...any) error {
	return hintedError{err, fmt.Sprintf(format, args...)}
}

// usageError points from a mistake on the command line to the command's help.
func usageError(cmd *cobra.Command, err error) error {
	return withHint(err, "see `%s --help`", cmd.CommandPath())
}

// report prints err and its hint, and returns the exit status that it stands for.
func report(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	exit := exitError{statusError, err}
	if errors.As(err, &exit) && exit.cause == nil {
		return exit.status
	}
	if !cmd.Runnable() {
		err = usageError(cmd, err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "guardctl:", termtext.Block(strings.TrimSpace(err.Error())))
	if hinted, ok := errors.AsType[hintedError](err); ok {
		fmt.Fprintln(cmd.ErrOrStderr(), "hint:", termtext.Block(hinted.hint))
	}
	return exit.status
}
