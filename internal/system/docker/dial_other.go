//go:build !linux

package docker

import (
	"errors"
	"os"
	"time"
)

// dial is needed only by a runtime in a container, and that is Linux.
func dial(string, time.Time) (*os.File, error) { return nil, errors.ErrUnsupported }
