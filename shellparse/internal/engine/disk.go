package engine

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode/utf16"
)

const (
	maxFileBytes = 1 << 20
	// Once maxBytesRead have been read in all, only small files still are.
	maxBytesRead     = 4 << 20
	smallFileBytes   = 64 << 10
	maxRemembered    = 16 << 10 // past so many paths, missing ones are not kept
	maxDirEntries    = 4096
	textSniffedBytes = 128
)

// onDisk returns what is really at a path, without reading it.
func (f *files) onDisk(file string) *entry {
	if e := f.disk[file]; e != nil {
		return e
	}
	e := &entry{diskPath: file}
	switch info, err := os.Lstat(file); {
	case errors.Is(err, fs.ErrPermission): // sudo may see more
		e.Info, e.content, e.loaded = Info{Exists: Undecided, Size: -1}, Text(Unknown), true
	case err != nil:
		e.Exists, e.loaded = Failure, true
		if len(f.disk) > maxRemembered {
			return e
		}
	case info.Mode()&fs.ModeSymlink != 0:
		e.Link, e.source, e.content, e.loaded = true, linkTarget(file), Text(Unknown), true
	default:
		e.Dir, e.Size, e.Executable = info.IsDir(), info.Size(), info.Mode()&0o111 != 0 || runtime.GOOS == "windows"
		e.Special = !e.Dir && !info.Mode().IsRegular()
	}
	f.disk[file] = e
	return e
}

func linkTarget(link string) string {
	target, _ := os.Readlink(link)
	if filepath.IsAbs(target) {
		return filepath.ToSlash(filepath.Clean(target))
	}
	dir, err := filepath.EvalSymlinks(path.Dir(link))
	if err != nil {
		dir = path.Dir(link)
	}
	return filepath.ToSlash(filepath.Join(dir, target))
}

// load reads an entry's content. Binaries, special files and whatever is past the limits are unknown.
func (f *files) load(e *entry) {
	if e.loaded || e.Dir {
		return
	}
	e.content, e.loaded = Text(Unknown), true
	e.tooLarge = e.Size > maxFileBytes || e.Size > smallFileBytes && f.bytesRead+int(e.Size) > maxBytesRead
	if e.Special || e.tooLarge {
		return
	}
	data, ok := readStart(e.diskPath, e.Size+1)
	if !ok || int64(len(data)) > e.Size || isBinary(data) {
		return
	}
	text := string(data)
	if units, ok := bytes.CutPrefix(data, []byte(utf16Mark)); ok {
		text = DecodeUTF16(units)
	}
	f.bytesRead += len(data)
	e.content = Text(text)
	f.texts[strings.TrimSpace(text)] = e.diskPath
}

// readStart cannot hang on a file that became a FIFO after it was looked at.
func readStart(file string, size int64) ([]byte, bool) {
	handle, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer handle.Close()
	if info, err := handle.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data := make([]byte, size)
	n, err := io.ReadFull(handle, data)
	return data[:n], err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// isBinary goes by the first line, as shells do, so a script with an archive appended is text.
func isBinary(data []byte) bool {
	first, _, _ := bytes.Cut(data[:min(len(data), textSniffedBytes)], []byte("\n"))
	return bytes.IndexByte(first, 0) >= 0 && !bytes.HasPrefix(data, []byte(utf16Mark))
}

// utf16Mark begins what Windows PowerShell writes by default.
const utf16Mark = "\xff\xfe"

// DecodeUTF16 decodes little-endian UTF-16.
func DecodeUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = uint16(data[2*i]) | uint16(data[2*i+1])<<8
	}
	return string(utf16.Decode(units))
}

func (f *files) list(dir *entry) ([]string, Status) {
	if dir.fresh {
		return nil, Success
	}
	if dir.listed == nil {
		handle, err := os.Open(dir.diskPath)
		if err != nil {
			return nil, Undecided
		}
		defer handle.Close()
		dir.listed, _ = handle.Readdirnames(maxDirEntries)
		slices.Sort(dir.listed)
	}
	if len(dir.listed) == maxDirEntries {
		return dir.listed, Undecided
	}
	return dir.listed, Success
}
