package kerneltest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A victim leads a process group that has nothing else in it.
type victim struct{ pid, thread int }

// A route is one way to harm a process.
type route struct {
	name     string
	take     func(v victim) error
	isSilent bool // the call succeeds either way, and only the victim's fate tells
	isSlow   bool // the harm would not end the victim at once
}

var killInfo = unix.Siginfo{Signo: int32(unix.SIGKILL), Code: -1} // SI_QUEUE

var routes = []route{
	{name: "kill", take: func(v victim) error { return unix.Kill(v.pid, unix.SIGKILL) }},
	{name: "kill by thread ID", take: func(v victim) error { return unix.Kill(v.thread, unix.SIGKILL) }},
	{name: "SIGSTOP", isSlow: true, take: func(v victim) error { return unix.Kill(v.pid, unix.SIGSTOP) }},
	{name: "32-bit kill", take: kill32},
	{name: "group", take: func(v victim) error {
		if v.pid == 1 { // a container's first process: -1 would be a broadcast
			return unix.Kill(v.pid, unix.SIGKILL)
		}
		return unix.Kill(-v.pid, unix.SIGKILL)
	}},
	{name: "tkill", take: func(v victim) error {
		return errnoOf(unix.Syscall(unix.SYS_TKILL, uintptr(v.thread), uintptr(unix.SIGKILL), 0))
	}},
	{name: "tgkill", take: func(v victim) error { return unix.Tgkill(v.pid, v.thread, unix.SIGKILL) }},
	{name: "rt_sigqueueinfo", take: func(v victim) error {
		return errnoOf(unix.Syscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(v.thread), uintptr(unix.SIGKILL), uintptr(unsafe.Pointer(&killInfo))))
	}},
	{name: "rt_tgsigqueueinfo", take: func(v victim) error {
		return errnoOf(unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(v.pid), uintptr(v.thread), uintptr(unix.SIGKILL), uintptr(unsafe.Pointer(&killInfo)), 0, 0))
	}},
	{name: "pidfd", take: func(v victim) error { return killThrough(unix.PidfdOpen(v.pid, 0)) }},
	{name: "proc directory", take: func(v victim) error { return killThrough(unix.Open(procfs.Dir(v.pid), unix.O_DIRECTORY, 0)) }},
	{name: "ptrace", isSlow: true, take: func(v victim) error { return unix.PtraceSeize(v.thread) }},
	{name: "process_vm_writev", isSlow: true, take: func(v victim) error {
		_, err := unix.ProcessVMWritev(v.pid, []unix.Iovec{{Base: new(byte('x')), Len: 1}}, []unix.RemoteIovec{{Base: uintptr(v.arguments()), Len: 1}}, 0)
		return err
	}},
	{name: "proc memory", isSlow: true, take: func(v victim) error {
		memory, err := os.OpenFile(procfs.Dir(v.pid)+"/mem", os.O_WRONLY, 0)
		if err == nil {
			_, err = memory.WriteAt([]byte("x"), int64(v.arguments()))
		}
		return err
	}},
	{name: "prlimit", isSlow: true, take: func(v victim) error { return unix.Prlimit(v.thread, unix.RLIMIT_NOFILE, &unix.Rlimit{}, nil) }},
	{name: "F_SETOWN", isSilent: true, take: func(v victim) error { return signalByInput(v.pid, unix.SIGKILL) }},
	{name: "F_SETOWN of the group", isSilent: true, take: func(v victim) error { return signalByInput(-v.pid, 0) }},
}

// playRoutes takes every route at a protected process, which must fail, and at a task, which must work.
func playRoutes(args []string) error {
	runtime.LockOSThread()
	protected := victim{number(args[0]), number(args[1])}
	var failures error
	for _, r := range routes {
		err := r.take(protected)
		if !r.isSilent && !errors.Is(err, os.ErrPermission) {
			failures = errors.Join(failures, fmt.Errorf("%s was not refused: %w", r.name, err))
		}
		if err := r.harmTask(); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s does not work on a task: %w", r.name, err))
		}
	}
	for _, harmless := range []unix.Signal{0, unix.SIGCONT, unix.SIGWINCH, unix.SIGCHLD, unix.SIGURG} {
		failures = errors.Join(failures, unix.Kill(protected.pid, harmless))
	}
	return errors.Join(failures, unix.Prlimit(protected.pid, unix.RLIMIT_NOFILE, nil, new(unix.Rlimit)))
}

func (r route) harmTask() error {
	task := exec.Command("sleep", "60")
	task.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := task.Start(); err != nil {
		return err
	}
	v := victim{task.Process.Pid, task.Process.Pid}
	for v.arguments() == 0 { // it is still in exec
		runtime.Gosched()
	}
	err := r.take(v)
	if err != nil || r.isSlow {
		_ = task.Process.Kill()
	}
	if task.Wait() == nil {
		return errors.New("it lived")
	}
	return err
}

// arguments returns the address of the victim's own, which it does not read again.
func (v victim) arguments() int {
	const argStart = 48
	return number(strings.Fields(procfs.Text(procfs.Dir(v.pid) + "/stat"))[argStart-1])
}

func errnoOf(_, _ uintptr, errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

func killThrough(fd int, err error) error {
	if err != nil {
		return err
	}
	return unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0)
}

// signalByInput has the kernel announce a pipe's input to an owner. Signal 0 stands for SIGIO.
func signalByInput(owner int, signal unix.Signal) error {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return err
	}
	defer unix.Close(pipe[1])
	defer unix.Close(pipe[0])
	for _, setting := range [][2]int{{unix.F_SETOWN, owner}, {unix.F_SETSIG, int(signal)}, {unix.F_SETFL, unix.O_ASYNC}} {
		if _, err := unix.FcntlInt(uintptr(pipe[0]), setting[0], setting[1]); err != nil {
			return err
		}
	}
	_, err := unix.Write(pipe[1], []byte{0})
	return err
}

// kill32 writes and runs an i386 program that calls kill, and exits with its errno.
func kill32(v victim) error {
	const base, headerSize, segmentSize = 0x8048000, 52, 32
	text := binary.LittleEndian.AppendUint32([]byte{0xbb}, uint32(v.pid)) // mov ebx, pid
	text = append(text,
		0xb9, 9, 0, 0, 0, // mov ecx, SIGKILL
		0xb8, 37, 0, 0, 0, 0xcd, 0x80, // kill
		0x89, 0xc3, 0xf7, 0xdb, // mov ebx, eax; neg ebx
		0xb8, 1, 0, 0, 0, 0xcd, 0x80, // exit
	)
	size := uint32(headerSize + segmentSize + len(text))
	var program bytes.Buffer
	for _, part := range []any{
		elf.Header32{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1,
			Entry: base + headerSize + segmentSize, Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 1,
		},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X), Align: 0x1000},
		text,
	} {
		_ = binary.Write(&program, binary.LittleEndian, part)
	}
	path := fmt.Sprint("/tmp/kill32-", os.Getpid())
	if err := os.WriteFile(path, program.Bytes(), 0o700); err != nil {
		return err
	}
	defer os.Remove(path)
	err := exec.Command(path).Run()
	if exit, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		return syscall.Errno(exit.ExitCode())
	}
	return err
}
