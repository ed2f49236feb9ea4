package shellparse

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// ErrMemory, as the cause with which an analysis's context is cancelled, says that memory ran out rather than time.
var ErrMemory = engine.ErrMemory
