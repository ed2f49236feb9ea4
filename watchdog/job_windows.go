package watchdog

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A job is a Job Object that holds an agent's tree. If the watchdog dies, Windows ends all that is in it.
type job windows.Handle

func newJob() (job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, fmt.Errorf("cannot create a Job Object: %w", err)
	}
	j := job(handle)
	if err := j.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		j.close()
		return 0, fmt.Errorf("cannot set up a Job Object: %w", err)
	}
	return j, nil
}

// limit always allows breaking away, or programs that ask for it could not start their children.
func (j job) limit(flags uint32) error {
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	info.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err := windows.SetInformationJobObject(windows.Handle(j), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	return err
}

func (j job) add(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err == nil {
		defer windows.CloseHandle(process)
		err = windows.AssignProcessToJobObject(windows.Handle(j), process)
	}
	if err != nil {
		return fmt.Errorf("cannot put it in a Job Object: %w", err)
	}
	return nil
}

func (j job) pids() []int {
	list := new(struct {
		_, count uint32
		ids      [1 << 14]uintptr
	})
	// A longer list comes back cut short, with an error.
	_ = windows.QueryInformationJobObject(windows.Handle(j), windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	var pids []int
	for _, id := range list.ids[:list.count] {
		pids = append(pids, int(id))
	}
	return pids
}

// disband lets the processes in the job live on.
func (j job) disband() {
	if err := j.limit(0); err != nil {
		say("the agent's daemons will end with it: %v", err)
	}
	j.close()
}

func (j job) close() { windows.CloseHandle(windows.Handle(j)) }

// startThread starts the only thread of a process that was created suspended. Package os does not keep its handle.
func startThread(pid int) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(snapshot)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if int(entry.OwnerProcessID) != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		defer windows.CloseHandle(thread)
		_, err = windows.ResumeThread(thread)
		return err
	}
	return errors.New("its first thread is missing")
}
