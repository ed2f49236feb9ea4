package topology

import (
	"os/user"
	"strconv"
	"strings"
)

// liveSource is what the live sources of every OS share.
type liveSource struct {
	users map[int]string
}

// missingID is zero, as the kernel shows for a group whose leader is outside the PID namespace.
func (*liveSource) missingID(int) int { return 0 }

func (s *liveSource) userName(uid int) string {
	name, ok := s.users[uid]
	if !ok {
		name = strconv.Itoa(uid)
		if account, err := user.LookupId(name); err == nil {
			name = account.Username
		}
		if s.users == nil {
			s.users = map[int]string{}
		}
		s.users[uid] = name
	}
	return name
}

func envMap(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}
