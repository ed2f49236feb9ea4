package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// parseDuration is time.ParseDuration, with days.
func parseDuration(text string) (time.Duration, error) {
	rest := text
	if days, isInDays := strings.CutSuffix(text, "d"); isInDays {
		number, err := strconv.ParseFloat(days, 64)
		if err == nil {
			rest = strconv.FormatFloat(number*24, 'f', -1, 64) + "h"
		}
	}
	duration, err := time.ParseDuration(rest)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 30m, 12h or 2d", text)
	}
	return duration, nil
}

// parseWhen reads a time, local unless it says otherwise, or how long ago it was.
func parseWhen(text string, now time.Time) (time.Time, error) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	if ago, err := parseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly} {
		for _, prefix := range []string{"", midnight.Format(time.DateOnly) + " "} {
			if when, err := time.ParseInLocation(layout, prefix+text, now.Location()); err == nil {
				return when, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2h, 3d, yesterday, 09:30 or 2026-12-01", text)
}
