//go:build unix

package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	usersAtOnce    = 2
	userLimit      = 3 * time.Minute
	maxReportBytes = 1 << 20
)

// AddUsers has root's report cover every person with an account, and every service account that has used an agent.
// Each is examined by a child that runs as that user, so root reads none of their files and runs none of their hooks.
func (r *Report) AddUsers(ctx context.Context, dir string) {
	if os.Geteuid() != 0 {
		return
	}
	keepDescriptors()
	others := slices.DeleteFunc(accounts(), func(a account) bool { return a.uid == 0 || !a.isPerson() && !a.ownsHome() })
	users := make([]User, len(others))
	slots := make(chan struct{}, usersAtOnce)
	var group sync.WaitGroup
	for i, other := range others {
		slots <- struct{}{}
		group.Go(func() {
			users[i] = other.examine(ctx, dir)
			<-slots
		})
	}
	group.Wait()
	for i, user := range users {
		if others[i].isPerson() || user.Status != Unavailable {
			r.Users = append(r.Users, user)
			r.lowerTo(user.Status)
		}
	}
}

// keepDescriptors keeps what root's shell has left open from reaching a user's process.
func keepDescriptors() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

func (a account) ownsHome() bool {
	_, err := os.Stat(a.home)
	return err == nil && ownerOf(a.home) == a.uid
}

func (a account) examine(ctx context.Context, dir string) User {
	report, err := a.askChild(ctx, dir)
	only := func(status Status, name, detail, fix string) Report {
		return Report{Status: status, Checks: []Check{{Area: Runtimes, Name: name, Status: status, Detail: detail, Fix: fix}}}
	}
	switch {
	case errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EPERM): // as in a rootless container
		report = only(Unavailable, "unknown", "root cannot become this user here", "have them run: guardctl doctor")
	case err != nil:
		report = only(Warning, "unknown", "the checks failed: "+err.Error(), "have them run: guardctl doctor")
	case len(report.Checks) == 0:
		report = only(Unavailable, "none", "no agent runtime has settings in this home", "")
	}
	return User{Name: a.name, UID: a.uid, Home: a.home, Status: report.Status, Checks: report.Checks}
}

// askChild trusts the answer no further than the user: it is bounded in size and time, and is only ever shown.
func (a account) askChild(ctx context.Context, dir string) (Report, error) {
	self := "/proc/self/exe" // which works where the user may not enter its directory
	if runtime.GOOS != "linux" {
		self, _ = os.Executable()
	}
	ctx, cancel := context.WithTimeout(ctx, userLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, "doctor", "--"+ForRootFlag)
	cmd.Args[0] = "guardctl"
	cmd.Env = a.environment()
	cmd.Dir = "/"
	if ownerOf(dir) == a.uid { // their project
		cmd.Dir = dir
	}
	cmd.WaitDelay = time.Second
	detach(cmd)
	cmd.SysProcAttr.Credential = a.credential()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return Report{}, err
	}
	if err := cmd.Start(); err != nil {
		return Report{}, fmt.Errorf("cannot run guardctl as this user: %w", err)
	}
	context.AfterFunc(ctx, func() { stdout.Close() }) // a process of theirs may hold the pipe open
	var answer Report
	err = json.NewDecoder(io.LimitReader(stdout, maxReportBytes)).Decode(&answer)
	stdout.Close()
	if waitErr := cmd.Wait(); waitErr != nil {
		return Report{}, waitErr
	}
	return reportOf(answer.Checks), err
}
