//go:build unix

package doctor

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// An account is a line of the user database.
type account struct {
	name        string
	uid, gid    int
	home, shell string
}

// accounts asks the system, which also knows those of a directory service that lets itself be listed.
func accounts() []account {
	ctx, cancel := context.WithTimeout(context.Background(), trialLimit)
	defer cancel()
	if runtime.GOOS == "darwin" {
		listed, _ := exec.CommandContext(ctx, "/usr/bin/dscacheutil", "-q", "user").Output()
		return parsePasswd(asPasswd(string(listed)))
	}
	local, _ := os.ReadFile("/etc/passwd")
	listed, _ := exec.CommandContext(ctx, "/usr/bin/getent", "passwd").Output()
	return parsePasswd(string(local) + "\n" + string(listed))
}

// parsePasswd keeps the first line for each UID.
func parsePasswd(text string) []account {
	var found []account
	seen := map[int]bool{}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 7 {
			continue
		}
		uid, uidErr := strconv.Atoi(fields[2])
		gid, gidErr := strconv.Atoi(fields[3])
		if uidErr == nil && gidErr == nil && uid >= 0 && gid >= 0 && !seen[uid] {
			seen[uid] = true
			found = append(found, account{fields[0], uid, gid, fields[5], fields[6]})
		}
	}
	return found
}

// asPasswd rewrites dscacheutil's paragraphs of "key: value" lines.
func asPasswd(listed string) string {
	var lines []string
	for paragraph := range strings.SplitSeq(listed, "\n\n") {
		values := map[string]string{}
		for line := range strings.Lines(paragraph) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			values[key] = value
		}
		lines = append(lines, strings.Join([]string{values["name"], "", values["uid"], values["gid"], "", values["dir"], values["shell"]}, ":"))
	}
	return strings.Join(lines, "\n")
}

// isPerson tells who logs in from a service's account.
func (a account) isPerson() bool {
	const firstUID = 500 // on macOS; Linux has mostly moved to 1000
	return a.uid >= firstUID && !slices.Contains([]string{"nologin", "false"}, filepath.Base(a.shell))
}

// environment is much as a login would give. Nothing of the caller's is in it but the time zone.
func (a account) environment() []string {
	var path []string
	for _, dir := range []string{".local/bin", "bin", "go/bin"} {
		path = append(path, filepath.Join(a.home, dir))
	}
	path = append(path, "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
	env := []string{"HOME=" + a.home, "USER=" + a.name, "LOGNAME=" + a.name, "SHELL=" + a.shell, "PATH=" + strings.Join(path, ":")}
	if zone, isSet := os.LookupEnv("TZ"); isSet {
		env = append(env, "TZ="+zone)
	}
	if dir := "/run/user/" + strconv.Itoa(a.uid); a.uid != 0 && ownerOf(dir) == a.uid {
		env = append(env, "XDG_RUNTIME_DIR="+dir)
	}
	return env
}

func (a account) credential() *syscall.Credential {
	credential := &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	groups, _ := (&user.User{Username: a.name, Uid: strconv.Itoa(a.uid), Gid: strconv.Itoa(a.gid)}).GroupIds()
	for _, group := range groups {
		if id, err := strconv.ParseUint(group, 10, 32); err == nil {
			credential.Groups = append(credential.Groups, uint32(id))
		}
	}
	return credential
}
