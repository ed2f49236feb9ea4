package config

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Watch holds the watcher's settings. Each is zero where no file sets it.
type Watch struct {
	Rescue    *bool
	Leftovers string // "keep" or "stop"

	// The limits on all of one session's jobs together.
	MemoryLimit  uint64
	ProcessLimit int
}

// Rescues reports whether the watcher acts on dead runtimes' helpers and on memory that runs out, or only logs them.
// It does so unasked only on the system where it has run for real.
func (w Watch) Rescues(goos string) bool {
	if w.Rescue == nil {
		return goos == "linux"
	}
	return *w.Rescue
}

// StopsLeftovers reports whether a session's tasks end with it.
func (w Watch) StopsLeftovers() bool { return w.Leftovers == "stop" }

func (w Watch) or(other Watch) Watch {
	return Watch{
		Rescue:       cmp.Or(w.Rescue, other.Rescue),
		Leftovers:    cmp.Or(w.Leftovers, other.Leftovers),
		MemoryLimit:  cmp.Or(w.MemoryLimit, other.MemoryLimit),
		ProcessLimit: cmp.Or(w.ProcessLimit, other.ProcessLimit),
	}
}

// watchKeys take any type, so that a wrong one costs only its own setting.
type watchKeys struct {
	Rescue    any `toml:"rescue"`
	Leftovers any `toml:"leftovers"`
	Limits    struct {
		Memory    any `toml:"memory"`
		Processes any `toml:"processes"`
	} `toml:"limits"`
}

// read gives a bad value the meaning that ends least.
func (k watchKeys) read(fault func(key, message string)) Watch {
	var w Watch
	bad := func(key string, value any, expected string) {
		fault(key, fmt.Sprintf("%s = %q is passed over; it must be %s", key, fmt.Sprint(value), expected))
	}
	if k.Rescue != nil {
		rescue, isBool := k.Rescue.(bool)
		w.Rescue = &rescue
		if !isBool {
			bad("rescue", k.Rescue, "true or false, without quotes, and until then the watcher only logs")
		}
	}
	switch k.Leftovers {
	case nil:
	case "keep", "stop":
		w.Leftovers = k.Leftovers.(string)
	default:
		w.Leftovers = "keep"
		bad("leftovers", k.Leftovers, `"keep" or "stop"`)
	}
	if k.Limits.Memory != nil {
		text, _ := k.Limits.Memory.(string)
		w.MemoryLimit = parseSize(text)
		if w.MemoryLimit == 0 {
			bad("memory", k.Limits.Memory, `a size of 1 MB or more with its unit, such as "8GiB" or "500MB"`)
		}
	}
	if k.Limits.Processes != nil {
		count, _ := k.Limits.Processes.(int64)
		w.ProcessLimit = int(min(max(count, 0), math.MaxInt32))
		if w.ProcessLimit == 0 {
			bad("processes", k.Limits.Processes, "a whole number above zero, without quotes")
		}
	}
	return w
}

// parseSize returns zero for what is no size. A lone letter is binary, as for systemd and Docker.
func parseSize(text string) uint64 {
	const smallest, largest = 1e6, 1 << 60
	text = strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(text, "kmgtib")
	unit := text[len(number):]
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || unit == "" {
		return 0
	}
	power := float64(strings.IndexByte("kmgt", unit[0]) + 1)
	switch unit[1:] {
	case "", "i", "ib":
		value *= math.Pow(1024, power)
	case "b":
		value *= math.Pow(1000, power)
	default:
		return 0
	}
	if value >= smallest && value <= largest {
		return uint64(value)
	}
	return 0
}
