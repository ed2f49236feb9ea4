package doctor

import "context"

// AddUsers adds none: an administrator cannot become another user without their password.
func (r *Report) AddUsers(context.Context, string) {}

// LeaveBorrowedHome does nothing: an administrator has a home of their own.
func LeaveBorrowedHome() {}

func unsafeForRoot(...string) error { return nil }
