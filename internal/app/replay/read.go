package replay

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// Read replays the records in a stream that keep accepts. The stream may be gzipped, as logrotate leaves files.
func (p *Replay) Read(ctx context.Context, from io.Reader, keep func(decisionlog.Record) bool) error {
	buffered := bufio.NewReader(from)
	from = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}
		from = unzipped
	}
	others, err := decisionlog.Scan(from, func(r decisionlog.Record) {
		if keep(r) {
			p.add(ctx, r)
		}
	})
	p.report.Others += others
	return err
}

// ReadPath is Read for a file, or for the files at any depth in a directory that have ".jsonl" in their names.
func (p *Replay) ReadPath(ctx context.Context, path string, keep func(decisionlog.Record) bool) error {
	files, err := logsAt(path)
	if err != nil {
		return err
	}
	for _, name := range files {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		err = p.Read(ctx, f, keep)
		f.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func logsAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	// The separator makes the walk enter a link to a directory.
	err := filepath.WalkDir(path+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(entry.Name(), ".jsonl") {
			files = append(files, name)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no *.jsonl file", path)
	}
	return files, err
}
