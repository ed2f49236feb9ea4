package firewall

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// Config is what a supervisor needs.
type Config struct {
	Profiles []model.Profile
	Declared []model.Declaration

	// Evaluate returns the policy's objections to an effect. A failure is an objection too.
	Evaluate func(model.Effect) []model.Denial
	Record   func(decisionlog.Record) error
}

// The helpers' roles.
const (
	roleSupervisor   = "supervisor"
	roleProbeJudge   = "probe-supervisor"
	roleStage        = "stage"
	roleProbeRuntime = "probe-runtime"
	roleProbeCommand = "probe-command"
)

// The supervisor's descriptors.
const (
	stageFD    = 3
	watchdogFD = 4
)

// Helper is the main function of the processes that Start and Probe run. args follow Launch.Helper.
func Helper(args []string, config func() Config) error {
	if len(args) == 0 {
		return errNotForUsers
	}
	switch role, args := args[0], args[1:]; {
	case role == roleSupervisor:
		return supervise(config())
	case role == roleProbeJudge:
		unlogged := config()
		unlogged.Record = func(decisionlog.Record) error { return nil }
		return supervise(unlogged)
	case role == roleStage && len(args) >= 4:
		supervisorFD, _ := strconv.Atoi(args[0])
		failureFD, _ := strconv.Atoi(args[1])
		return stage(supervisorFD, failureFD, args[2], args[3:])
	case role == roleProbeRuntime:
		return probeRuntime(args)
	case role == roleProbeCommand:
		return probeCommand()
	}
	return errNotForUsers
}

var errNotForUsers = errors.New("this command is a part of `guardctl run`, and of no use alone")

// stage becomes the agent. If it cannot, it tells the watchdog why.
func stage(supervisorFD, failureFD int, path string, argv []string) error {
	unix.CloseOnExec(supervisorFD)
	unix.CloseOnExec(failureFD)
	runtime.LockOSThread() // the filter and the death signal belong to the thread that calls exec

	failed := failure{Firewall: true}
	err := enterFilter(supervisorFD)
	if err == nil {
		failed.Firewall = false
		err = syscall.Exec(path, argv, syscall.Environ())
	}
	failed.Message = err.Error()
	failed.Errno, _ = errors.AsType[syscall.Errno](err)
	return json.NewEncoder(os.NewFile(uintptr(failureFD), "watchdog")).Encode(failed)
}

func enterFilter(supervisorFD int) error {
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return err
	}
	var watched pidSet
	if err := errors.Join(send(supervisorFD, os.Getpid()), receive(supervisorFD, &watched)); err != nil {
		return errors.New("its supervisor did not start")
	}
	filter := compile(abis(runtime.GOARCH), watched)
	l, err := loadFilter(filter)
	if errors.Is(err, unix.EACCES) { // no CAP_SYS_ADMIN
		if err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err == nil {
			l, err = loadFilter(filter)
		}
	}
	if err != nil {
		return fmt.Errorf("the kernel refuses seccomp user notification: %w", err)
	}
	return sendListener(supervisorFD, l)
}

func supervise(config Config) error {
	if kind, _ := unix.GetsockoptInt(stageFD, unix.SOL_SOCKET, unix.SO_TYPE); kind != unix.SOCK_SEQPACKET {
		return errNotForUsers
	}
	detach()
	watchdog := json.NewEncoder(os.NewFile(watchdogFD, "watchdog"))
	// A handshake fails when the stage has ended, and the watchdog learns why from there.
	if s, err := shakeHands(config, watchdog); err == nil {
		if err := s.serve(); err != nil {
			return err
		}
		s.mu.Lock() // for good: nothing is left to judge
	}
	return watchdog.Encode(news{Done: true})
}

func shakeHands(config Config, watchdog *json.Encoder) (s *supervisor, err error) {
	defer unix.Close(stageFD)
	var launched int
	if err := receive(stageFD, &launched); err != nil {
		return nil, err
	}
	s = newSupervisor(config, watchdog, launched)
	if err := send(stageFD, s.watched); err != nil {
		return nil, err
	}
	s.listener, err = receiveListener(stageFD)
	return s, err
}

func newSupervisor(config Config, watchdog *json.Encoder, launched int) *supervisor {
	s := &supervisor{
		entries:  abis(runtime.GOARCH),
		window:   newWindow(os.Getpid(), pidMax()),
		record:   config.Record,
		watchdog: watchdog,
		roster:   newRoster(config, launched),
		judge:    judge{config.Evaluate, map[question][]model.Denial{}},
		told:     map[string]bool{},
		runtimes: map[int]bool{launched: true},
	}
	s.steadyHold = canHoldSteady()
	s.session, _ = unix.Getsid(launched)
	s.watched = s.window.with(s.roster.pids()...).with(0, 1).coarsened(maxSpans) // 0 and -1 are kill's broadcasts
	return s
}

// detach lets go of all that would keep someone waiting for a supervisor that outlives the agent.
func detach() {
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM)
	_ = os.Chdir("/")
	_ = os.WriteFile("/proc/self/comm", []byte("guardctl"), 0)
	unix.CloseOnExec(stageFD)
	unix.CloseOnExec(watchdogFD)
	inherited, _ := procfs.InheritedDescriptors()
	for _, fd := range inherited {
		if fd > watchdogFD {
			unix.Close(fd)
		}
	}
}
