package systemlog

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// MaxBytes is the longest line that arrives whole. An event's string may have 31,839 characters.
const MaxBytes = 31000

// patience bounds the wait for the Event Log service, which has no call that returns at once.
const patience = 100 * time.Millisecond

// Send reports a line to the Application log. The event's ID is the level.
func Send(level Level, line []byte) error {
	done := make(chan error, 1)
	go func() { done <- report(level, line) }()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return errors.New("the Event Log is slow to answer")
	}
}

func report(level Level, line []byte) error {
	text, err := windows.UTF16PtrFromString(string(line))
	if err != nil {
		return err
	}
	kind := uint16(windows.EVENTLOG_INFORMATION_TYPE)
	if level == Warning {
		kind = windows.EVENTLOG_WARNING_TYPE
	}
	return withSource(func(source windows.Handle) error {
		return windows.ReportEvent(source, kind, 0, uint32(level), 0, 1, 0, &text, nil)
	})
}

// Check reports why lines cannot be sent. It sends none.
func Check() error { return withSource(func(windows.Handle) error { return nil }) }

func withSource(use func(windows.Handle) error) error {
	source, err := windows.RegisterEventSource(nil, windows.StringToUTF16Ptr(tag))
	if err != nil {
		return err
	}
	return errors.Join(use(source), windows.DeregisterEventSource(source))
}
