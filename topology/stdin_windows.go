package topology

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// feeds takes a pipe for the holder's, unless p merely inherited it. It knows only standard input.
func (*windowsSource) feeds(holder, p *Process, fd int) bool {
	if fd != 0 {
		return false
	}
	// A question about a pipe can wait for a read that is under way, and nothing else is read for so long.
	const blocked = 250 * time.Millisecond
	answer := make(chan bool, 1)
	holderPID, pid := holder.PID(), p.PID()
	go func() { answer <- readsOwnPipe(pid, holderPID) }()
	select {
	case isPipe := <-answer:
		return isPipe
	case <-time.After(blocked):
		return true
	}
}

func readsOwnPipe(pid, parent int) bool {
	input, err := copyStandardInput(pid)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(input)
	if kind, _ := windows.GetFileType(input); kind != windows.FILE_TYPE_PIPE {
		return false
	}
	parents, err := copyStandardInput(parent)
	if err != nil {
		return true
	}
	defer windows.CloseHandle(parents)
	compare := windows.NewLazySystemDLL("kernelbase.dll").NewProc("CompareObjectHandles")
	if compare.Find() != nil {
		return false
	}
	same, _, _ := compare.Call(uintptr(input), uintptr(parents))
	return same == 0
}

// copyStandardInput finds the handle in the other process's parameters, and duplicates it into this one.
func copyStandardInput(pid int) (windows.Handle, error) {
	const rights = windows.PROCESS_QUERY_LIMITED_INFORMATION | windows.PROCESS_VM_READ | windows.PROCESS_DUP_HANDLE
	process, err := windows.OpenProcess(rights, false, uint32(pid))
	if err != nil {
		return 0, err
	}
	defer windows.CloseHandle(process)

	// PROCESS_BASIC_INFORMATION, without the pointer that x/sys has: the address is not one of this process's.
	var basic struct {
		_, environmentBlock uintptr
		_                   [4]uintptr
	}
	err = windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
	if err != nil {
		return 0, err
	}
	parameters, err := readWord(process, basic.environmentBlock+unsafe.Offsetof(windows.PEB{}.ProcessParameters))
	if err != nil {
		return 0, err
	}
	theirs, err := readWord(process, parameters+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.StandardInput))
	if err != nil {
		return 0, err
	}
	var ours windows.Handle
	err = windows.DuplicateHandle(process, windows.Handle(theirs), windows.CurrentProcess(), &ours, 0, false, windows.DUPLICATE_SAME_ACCESS)
	return ours, err
}

func readWord(process windows.Handle, address uintptr) (uintptr, error) {
	var word uintptr
	err := windows.ReadProcessMemory(process, address, (*byte)(unsafe.Pointer(&word)), unsafe.Sizeof(word), nil)
	return word, err
}
