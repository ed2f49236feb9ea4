package firewall

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/internal/system/threads"
)

// Config is what a supervisor needs.
type Config struct {
	Profiles []model.Profile
	Declared []model.Declaration

	// Evaluate returns the policy's objections to an effect. A failure is an objection too.
	Evaluate func(model.Effect) []model.Denial
	Record   func(decisionlog.Record) error
	Note     func(session ledger.Key, text string) error

	// StartWatcher starts the watcher for a hook that has the environment env.
	StartWatcher func(env []string)
}

// The helpers' roles.
const (
	roleSupervisor   = "supervisor"
	roleProbeJudge   = "probe-supervisor"
	roleStage        = "stage"
	roleProbeRuntime = "probe-runtime"
	roleProbeCommand = "probe-command"
)

// wholeArg follows the supervisor's role when Launch.Whole is set.
const wholeArg = "whole"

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
		return supervise(config(), slices.Contains(args, wholeArg))
	case role == roleProbeJudge:
		unlogged := config()
		unlogged.Record = func(decisionlog.Record) error { return nil }
		unlogged.Note = func(ledger.Key, string) error { return nil }
		return supervise(unlogged, true)
	case role == roleStage && len(args) >= 4:
		supervisorFD, _ := strconv.Atoi(args[0])
		failureFD, _ := strconv.Atoi(args[1])
		if supervisorFD == noSupervisor {
			return stage(func() error { return enrolSelf(config()) }, failureFD, args[2], args[3:])
		}
		return stage(func() error { return enterFilter(supervisorFD) }, failureFD, args[2], args[3:])
	case role == roleProbeRuntime:
		return probeRuntime(args)
	case role == roleProbeCommand:
		return probeCommand()
	}
	return errNotForUsers
}

var errNotForUsers = errors.New("this command is a part of `guardctl run`, and of no use alone")

// stage becomes the agent. If it cannot, it tells the watchdog why.
func stage(enter func() error, failureFD int, path string, argv []string) error {
	unix.CloseOnExec(failureFD)
	runtime.LockOSThread() // the filter and the death signal belong to the thread that calls exec

	failed := failure{Firewall: true}
	err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
	if err == nil {
		err = enter()
	}
	if err == nil {
		failed.Firewall = false
		err = syscall.Exec(path, argv, syscall.Environ())
	}
	failed.Message = err.Error()
	failed.Errno, _ = errors.AsType[syscall.Errno](err)
	return json.NewEncoder(os.NewFile(uintptr(failureFD), "watchdog")).Encode(failed)
}

func enterFilter(supervisorFD int) error {
	unix.CloseOnExec(supervisorFD)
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

func supervise(config Config, whole bool) error {
	if kind, _ := unix.GetsockoptInt(stageFD, unix.SOL_SOCKET, unix.SO_TYPE); kind != unix.SOCK_SEQPACKET {
		return errNotForUsers
	}
	detach()
	threads.Reserve(judges + 3) // the others receive calls, survey, and wait for a watcher
	watchdog := json.NewEncoder(os.NewFile(watchdogFD, "watchdog"))
	// A handshake fails when the stage has ended, and the watchdog learns why from there.
	if s, err := shakeHands(config, watchdog, whole); err == nil {
		if err := s.serve(); err != nil {
			return err
		}
		s.mu.Lock() // for good: nothing is left to judge
	}
	return watchdog.Encode(news{Done: true})
}

func shakeHands(config Config, watchdog *json.Encoder, whole bool) (s *supervisor, err error) {
	defer unix.Close(stageFD)
	var launched int
	if err := receive(stageFD, &launched); err != nil {
		return nil, err
	}
	s = newSupervisor(config, watchdog, launched, whole)
	if err := send(stageFD, s.watched); err != nil {
		return nil, err
	}
	s.listener, err = receiveListener(stageFD)
	return s, err
}

func newSupervisor(config Config, watchdog *json.Encoder, launched int, whole bool) *supervisor {
	s := &supervisor{
		entries:  abis(runtime.GOARCH),
		config:   config,
		watchdog: watchdog,
		roster:   newRoster(config, launched, whole),
		judge:    judge{config.Evaluate, map[question][]model.Denial{}},
		told:     map[string]bool{},
		runtimes: map[int]bool{launched: true},
	}
	s.steadyHold = canHoldSteady()
	s.session, _ = unix.Getsid(launched)
	if !whole {
		s.window = window{first: os.Getpid(), pidMax: pidMax()}
	}
	s.watched = s.window.pids().with(s.roster.pids()...).with(0, 1).coarsened(maxSpans) // 0 and -1 are kill's broadcasts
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
