package engine

import "strings"

// NoteListing records that the command has read a daemon's list of sessions or containers.
func (c Context) NoteListing(daemon string) {
	if !c.Unread {
		c.SetDaemonState(daemon+" listed", "yes")
	}
}

// CameFromListing reports whether a daemon's target was looked up: a list was read, and the request lacks the words that would name it.
func (c Context) CameFromListing(daemon, words string) bool {
	return c.DaemonState(daemon+" listed") != "" && !strings.Contains(strings.NewReplacer(`"`, "", "'", "").Replace(c.m.text), words)
}
