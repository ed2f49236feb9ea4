package bpf

import (
	"runtime"
	"slices"

	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
)

// A hook is one of the kernel's security hooks, and the program for it.
type hook struct {
	name    string
	program asm.Instructions
	isVoid  bool // it cannot refuse
}

func (a *assembler) hooks() []hook {
	return []hook{
		{name: "task_kill", program: a.onKill()},
		{name: "ptrace_access_check", program: a.onTrace()},
		{name: "task_setrlimit", program: a.onLimit()},
		{name: "file_set_fowner", program: a.onSetOwner(), isVoid: true},
		{name: "file_send_sigiotask", program: a.onFileSignal()},
	}
}

// onKill is for task_kill(target, info, signal, cred), which every call that sends a signal passes, once for each target.
func (a *assembler) onKill() asm.Instructions {
	return slices.Concat(
		code{argument(signal, 2)},
		passHarmless(),
		code{
			argument(target, 0),
			argument(asm.R2, 3),
			asm.Mov.Reg32(asm.R2, asm.R2), // as a number: newer verifiers assume that an LSM hook's pointer is never null
			asm.JNE.Imm(asm.R2, 0, pass),  // a driver sends it on another's behalf
		},
		a.passUnwatched(),
		a.passSuspension(),
		a.describeCall(Signal),
		a.describeCurrent(),
		a.judge(Signal),
	)
}

// onTrace is for ptrace_access_check(target, mode). Attaching, process_vm_writev, /proc/PID/mem and pidfd_getfd all ask with one mode.
func (a *assembler) onTrace() asm.Instructions {
	const modeAttach = 2
	return slices.Concat(
		code{
			argument(target, 0),
			argument(asm.R2, 1),
			asm.And.Imm(asm.R2, modeAttach),
			asm.JEq.Imm(asm.R2, 0, pass),
			asm.Mov.Imm(signal, 0),
		},
		a.passUnwatched(),
		a.describeCall(Trace),
		a.describeCurrent(),
		a.judge(Trace),
	)
}

// onLimit is for task_setrlimit(target, resource, limit). task_prlimit would not do: it has only the target's credentials.
func (a *assembler) onLimit() asm.Instructions {
	return slices.Concat(
		code{
			argument(target, 0),
			asm.Mov.Imm(signal, 0),
		},
		a.passUnwatched(),
		a.describeCall(Limit),
		a.describeCurrent(),
		a.judge(Limit),
	)
}

// onSetOwner is for file_set_fowner(file). It notes who aimed a file's signals, since any task or interrupt may set them off.
func (a *assembler) onSetOwner() asm.Instructions {
	owner := code{asm.Add.Imm(asm.R2, int32(a.of("file", "f_owner")))}
	if a.isPointer("file", "f_owner") { // since Linux 6.12
		owner = code{asm.LoadMem(asm.R2, asm.R2, a.of("file", "f_owner"), asm.DWord)}
	}
	return slices.Concat(
		code{argument(asm.R2, 0)},
		owner,
		code{asm.StoreMem(asm.RFP, keyAt, asm.R2, asm.DWord)},
		a.describeCurrent(),
		mapAndKey(a.maps.owners),
		code{
			asm.LoadMem(asm.R3, asm.RFP, sessionsAt, asm.DWord),
			asm.JNE.Imm(asm.R3, 0, "note"),
			asm.FnMapDeleteElem.Call(), // the file's address may have been another's
			asm.Ja.Label(pass),
			label("note"),
		},
		address(asm.R3, senderAt),
		code{
			asm.Mov.Imm(asm.R4, unix.BPF_ANY),
			asm.FnMapUpdateElem.Call(),
		},
		passing(),
	)
}

// onFileSignal is for file_send_sigiotask(target, owner, signal), the signal that F_SETOWN arranged.
func (a *assembler) onFileSignal() asm.Instructions {
	return slices.Concat(
		code{
			argument(target, 0),
			argument(asm.R2, 1),
			asm.StoreMem(asm.RFP, keyAt, asm.R2, asm.DWord),
			argument(signal, 2),
			asm.JNE.Imm(signal, 0, "chosen"),
			asm.Mov.Imm(signal, int32(unix.SIGIO)),
			label("chosen"),
		},
		passHarmless(),
		lookUp(a.maps.owners, pass),
		copyWords(asm.RFP, senderAt, asm.R0, 0, senderSize),
		a.describeCall(Signal),
		a.judge(Signal),
	)
}

// onFork is for the tracepoint sched_process_fork(parent, child). Threads get a copy too, since one may exec and become the leader.
func (a *assembler) onFork() asm.Instructions {
	const (
		parent, child, inherited = asm.R6, asm.R7, asm.R8
		prependedAt              = sessionsAt - 8
	)
	return slices.Concat(
		code{
			argument(parent, 0),
			argument(child, 1),
			asm.LoadMem(parent, parent, a.task("group_leader"), asm.DWord),
		},
		a.readSessions(parent),
		address(inherited, sessionsAt),
		code{
			asm.LoadMem(asm.R1, parent, a.task("tgid"), asm.Word),
			asm.LoadMem(asm.R2, child, a.task("tgid"), asm.Word),
			asm.JEq.Reg(asm.R1, asm.R2, "inherit"),
		},
		a.identify(parent, prependedAt),
		a.lookUpPair(prependedAt, prependedAt, "inherit"),
		address(inherited, prependedAt), // the parent is a runtime
		code{
			label("inherit"),
			asm.LoadMem(asm.R1, inherited, 0, asm.DWord),
			asm.JEq.Imm(asm.R1, 0, pass),
			asm.LoadMapPtr(asm.R1, a.maps.members.FD()),
			asm.Mov.Reg(asm.R2, child),
			asm.Mov.Reg(asm.R3, inherited),
			asm.Mov.Imm(asm.R4, unix.BPF_LOCAL_STORAGE_GET_F_CREATE),
			asm.FnTaskStorageGet.Call(),
		},
		passing(),
	)
}

func passHarmless() (tests code) {
	for _, name := range model.HarmlessSignals {
		tests = append(tests, asm.JEq.Imm(signal, int32(unix.SignalNum("SIG"+name)), pass))
	}
	return tests
}

// passUnwatched is all that most signals cost: one read of an array.
func (a *assembler) passUnwatched() code {
	return slices.Concat(
		code{
			asm.LoadMem(asm.R1, target, a.task("tgid"), asm.Word),
			asm.And.Imm(asm.R1, watchedSlots-1),
			asm.StoreMem(asm.RFP, keyAt, asm.R1, asm.Word),
		},
		lookUp(a.maps.watched, pass),
		code{
			asm.LoadMem(asm.R1, asm.R0, 0, asm.Word),
			asm.JEq.Imm(asm.R1, 0, pass),
		},
	)
}

// passSuspension lets the terminal's foreground group stop itself as a whole, which is how an editor that the agent
// opened answers Ctrl+Z. Were the runtime alone spared, it would wait for the stopped editor and hang the terminal.
func (a *assembler) passSuspension() code {
	const current, foreground, pidTypeGroup = asm.R8, asm.R1, 2
	firstArgument := map[string]string{"amd64": "di", "arm64": "orig_x0"}[runtime.GOARCH]
	inForeground := func(task asm.Register) code {
		return code{
			asm.LoadMem(asm.R2, task, a.task("signal"), asm.DWord),
			asm.LoadMem(asm.R2, asm.R2, a.of("signal_struct", "pids")+8*pidTypeGroup, asm.DWord),
			asm.JNE.Reg(asm.R2, foreground, "no suspension"),
		}
	}
	return slices.Concat(
		code{
			asm.JEq.Imm(signal, int32(unix.SIGTSTP), "stops"),
			asm.JNE.Imm(signal, int32(unix.SIGSTOP), "no suspension"),
			label("stops"),
			asm.FnGetCurrentTaskBtf.Call(),
			asm.Mov.Reg(current, asm.R0),
			asm.LoadMem(foreground, current, a.task("signal"), asm.DWord),
			asm.LoadMem(foreground, foreground, a.of("signal_struct", "tty"), asm.DWord),
			asm.LoadMem(foreground, foreground, a.of("tty_struct", "ctrl", "pgrp"), asm.DWord), // zero without a terminal
		},
		inForeground(current),
		inForeground(target),
		code{
			asm.Mov.Reg(asm.R1, current),
			asm.FnTaskPtRegs.Call(),
			asm.LoadMem(asm.R1, asm.R0, a.of("pt_regs", firstArgument), asm.DWord),
			asm.JEq.Imm32(asm.R1, 0, pass),
			asm.JSLT.Imm32(asm.R1, -1, pass),
			label("no suspension"),
		},
	)
}
