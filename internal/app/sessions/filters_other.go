//go:build !linux

package sessions

func filters(int) int { return 0 }
