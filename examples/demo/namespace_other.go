//go:build !linux

package main

import "errors"

func runInNamespace() error { return errors.ErrUnsupported }

func playTerminal() error { return errors.ErrUnsupported }
