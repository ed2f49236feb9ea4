//go:build unix

package ledger

import "syscall"

// appendToSound appends to a file if that is sound. It is on every hook's path, where an os.File costs more than the write.
func appendToSound(path string, line []byte) (appended bool, err error) {
	fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC|noAccessTime, 0)
	if err != nil {
		return false, err
	}
	defer syscall.Close(fd)
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return false, nil
	}
	var start [maxHeaderBytes]byte
	n, _ := syscall.Read(fd, start[:])
	if !isSound(start[:max(n, 0)], info.Size) {
		return false, nil
	}
	_, err = syscall.Write(fd, line)
	return true, err
}
