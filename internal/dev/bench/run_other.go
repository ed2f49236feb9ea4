//go:build !linux

package main

import "errors"

func run(int, bool) error { return errors.New("the benchmark needs Linux, for private process tables") }
