package shellparse

import "errors"

// ErrMemory, as the cause with which an analysis's context is cancelled, says that memory ran out rather than time.
var ErrMemory = errors.New("the analysis took too much memory")
