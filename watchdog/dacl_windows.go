package watchdog

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// denyTerminate refuses everyone a new handle that can terminate the process, for as long as it lives.
// Handles that are open keep their rights, and SeDebugPrivilege overrides the list.
func denyTerminate(pid int) error {
	if err := addDenial(pid); err != nil {
		return fmt.Errorf("cannot deny the right to terminate PID %d: %w", pid, err)
	}
	return nil
}

func addDenial(pid int) error {
	process, err := windows.OpenProcess(windows.READ_CONTROL|windows.WRITE_DAC, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	descriptor, err := windows.GetSecurityInfo(process, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	everyone, err := windows.CreateWellKnownSid(windows.WinWorldSid)
	if err != nil {
		return err
	}
	trustee := windows.TRUSTEE{TrusteeForm: windows.TRUSTEE_IS_SID, TrusteeValue: windows.TrusteeValueFromSID(everyone)}
	entries := []windows.EXPLICIT_ACCESS{{AccessPermissions: windows.PROCESS_TERMINATE, AccessMode: windows.DENY_ACCESS, Trustee: trustee}}
	current, _, _ := descriptor.DACL()
	if current == nil { // no list grants everything, whereas a list of one denial would grant nothing
		entries = append(entries, windows.EXPLICIT_ACCESS{AccessPermissions: windows.PROCESS_ALL_ACCESS, AccessMode: windows.GRANT_ACCESS, Trustee: trustee})
	}
	list, err := windows.ACLFromEntries(entries, current)
	if err != nil {
		return err
	}
	return windows.SetSecurityInfo(process, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}
