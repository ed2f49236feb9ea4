// Package service is the root daemon behind `guardctl service`, and its installation.
//
// It believes nothing that a caller says: who calls comes from the socket, and who descends from whom from /proc.
// It opens no path that a user controls, and creates nothing but its socket, a lock and two pinned maps.
package service

import "errors"

// Why the service cannot be run or installed.
var (
	ErrNotRoot   = errors.New("the kernel service needs root")
	ErrNoSystemd = errors.New("this machine does not run systemd")
)

// StandInFlag makes `guardctl service` call StandIn instead of Run.
const StandInFlag = "stand-in"
