package ledger

import (
	"os"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// appendToSound appends to a file if that is sound.
func appendToSound(path string, line []byte) (appended bool, err error) {
	f, info, err := regularfile.Open(path, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return false, err
	}
	defer f.Close()
	var start [maxHeaderBytes]byte
	n, _ := f.Read(start[:])
	if !isSound(start[:n], info.Size()) {
		return false, nil
	}
	_, err = f.Write(line)
	return true, err
}
