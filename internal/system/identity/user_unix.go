//go:build unix

package identity

import (
	"os"
	"os/user"
	"strconv"
)

// User is the account's name, or its number where it has none, as in many containers.
func User() string {
	if account, err := user.Current(); err == nil && account.Username != "" {
		return account.Username
	}
	return strconv.Itoa(os.Getuid())
}
