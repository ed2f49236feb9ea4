package decisionlog

import (
	"bufio"
	"bytes"
	"io"
	"os"
)

// Files lists the log's files, oldest first.
func (l Log) Files() ([]string, error) {
	dir, err := l.dir()
	if err != nil {
		return nil, err
	}
	var files []string
	for n := generations - 1; n >= 0; n-- {
		if _, err := os.Lstat(generation(dir, n)); err == nil {
			files = append(files, generation(dir, n))
		}
	}
	return files, nil
}

// Scan reads records that were collected anywhere, and counts the lines that are none.
// A line may have a syslog header before its record.
func Scan(from io.Reader, each func(Record)) (others int, err error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxReadBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		r, ok := decode(line[max(bytes.IndexByte(line, '{'), 0):])
		if ok {
			each(r)
		} else if len(line) > 0 {
			others++
		}
	}
	return others, lines.Err()
}
