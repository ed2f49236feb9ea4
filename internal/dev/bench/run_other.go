//go:build !linux

package main

import (
	"errors"
	"regexp"
)

func run(int, bool, *regexp.Regexp) error {
	return errors.New("the benchmark needs Linux, for private process tables")
}
