package doctor

import (
	"io/fs"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	trustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
	fileDeleteChild  = 0x40

	// takeOver are the rights by which anything can be swapped. The right to add to a directory is not one.
	takeOver = windows.DELETE | windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_ALL
)

// weaknessOf says what lets someone other than an administrator change a file, or what a directory holds.
func weaknessOf(path string, info fs.FileInfo) string {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return ""
	}
	rights := windows.ACCESS_MASK(takeOver | windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.GENERIC_WRITE)
	if info.IsDir() {
		rights = takeOver | fileDeleteChild
	}
	if filepath.Dir(path) == path {
		rights &^= windows.DELETE // a drive's root cannot be moved
	}
	return weaknessIn(descriptor, rights)
}

func weaknessIn(descriptor *windows.SECURITY_DESCRIPTOR, rights windows.ACCESS_MASK) string {
	if owner, _, _ := descriptor.Owner(); owner != nil && !isAdministrative(owner) {
		return "belongs to " + accountName(owner)
	}
	list, _, _ := descriptor.DACL()
	if list == nil {
		return "is writable by everyone"
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			continue
		}
		grants := entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && entry.Header.AceFlags&windows.INHERIT_ONLY_ACE == 0
		account := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if grants && entry.Mask&rights != 0 && !isAdministrative(account) {
			return "is writable by " + accountName(account)
		}
	}
	return ""
}

func isAdministrative(account *windows.SID) bool {
	return account.IsWellKnown(windows.WinLocalSystemSid) || account.IsWellKnown(windows.WinBuiltinAdministratorsSid) || account.String() == trustedInstaller
}

func accountName(account *windows.SID) string {
	if name, _, _, err := account.LookupAccount(""); err == nil {
		return name
	}
	return account.String()
}
