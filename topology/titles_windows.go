package topology

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// titles walks the desktop's windows. EnumWindows would need a callback, of which a process can make only so many.
func (s *windowsSource) titles() map[int][]string {
	if s.windows != nil {
		return s.windows
	}
	s.windows = map[int][]string{}
	user32 := windows.NewLazySystemDLL("user32.dll")
	next, text := user32.NewProc("FindWindowExW"), user32.NewProc("InternalGetWindowText") // which asks no window, so none can hang it
	if next.Find() != nil || text.Find() != nil {
		return s.windows
	}
	const mostWindows = 1 << 16 // the system's limit; windows that change places could make the walk endless
	var window uintptr
	for range mostWindows {
		window, _, _ = next.Call(0, window, 0, 0)
		if window == 0 {
			break
		}
		var title [512]uint16
		var pid uint32
		length, _, _ := text.Call(window, uintptr(unsafe.Pointer(&title)), uintptr(len(title)))
		_, err := windows.GetWindowThreadProcessId(windows.HWND(window), &pid)
		if err == nil && length > 0 && windows.IsWindowVisible(windows.HWND(window)) {
			s.windows[int(pid)] = append(s.windows[int(pid)], windows.UTF16ToString(title[:]))
		}
	}
	return s.windows
}
