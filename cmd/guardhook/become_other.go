//go:build !unix

package main

import "errors"

// become is unsupported: Windows cannot replace a process.
func become([]string, []byte) error { return errors.ErrUnsupported }
