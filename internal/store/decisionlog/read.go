package decisionlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// maxReadBytes bounds what is read from the end of a file that rotation failed to keep small.
const maxReadBytes = 16 * rotateBytes

// A Position is a place in the log. It stays valid when the log rotates. The zero value is the start.
type Position struct {
	file   fs.FileInfo
	offset int64
}

// A Query selects records.
type Query struct {
	After Position
	Keep  func(Record) bool // nil keeps all
	Last  int               // when positive, only so many of the newest
}

// Read returns the selected records, oldest first, and the position after the last whole line.
// It skips lines that are torn or of another version.
func (l Log) Read(q Query) ([]Record, Position, error) {
	records, end, err := l.read(q)
	if err != nil {
		return nil, q.After, fmt.Errorf("cannot read the log: %w", err)
	}
	slices.Reverse(records)
	return records, end, nil
}

// read goes from the newest file to the oldest. That is the way rotation moves them, so one may be met twice but none is missed.
func (l Log) read(q Query) (records []Record, end Position, err error) {
	dir, err := l.dir()
	if err != nil {
		return nil, end, err
	}
	end = q.After
	var seen []fs.FileInfo
	for n := range generations {
		lines, stop, err := readLines(generation(dir, n), q.After)
		if regularfile.Missing(err) || slices.ContainsFunc(seen, stop.in) {
			continue
		}
		if err != nil {
			return nil, end, err
		}
		if seen = append(seen, stop.file); len(seen) == 1 {
			end = stop
		}
		for _, line := range slices.Backward(lines) {
			if r, ok := decode(line); ok && (q.Keep == nil || q.Keep(r)) {
				if records = append(records, r); len(records) == q.Last {
					return records, end, nil
				}
			}
		}
		if q.After.in(stop.file) {
			break
		}
	}
	return records, end, nil
}

func (p Position) in(file fs.FileInfo) bool { return p.file != nil && os.SameFile(p.file, file) }

// readLines returns a file's whole lines, from after if that is in this file.
func readLines(path string, after Position) ([][]byte, Position, error) {
	f, info, err := regularfile.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, Position{}, err
	}
	defer f.Close()

	start := max(info.Size()-maxReadBytes, 0)
	if after.in(info) && after.offset <= info.Size() {
		start = max(start, after.offset)
	}
	data, err := io.ReadAll(io.NewSectionReader(f, start, info.Size()-start))
	if err != nil {
		return nil, Position{}, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	return slices.Collect(bytes.Lines(data)), Position{info, start + int64(len(data))}, nil
}

func decode(line []byte) (Record, bool) {
	var r Record
	if json.Unmarshal(line, &r) != nil || r.Version != model.Version || r.Kind == "" {
		return r, false
	}
	for _, objections := range [][]model.Denial{r.Denials, r.PolicyWarnings} {
		for i, d := range objections {
			if d.Effect != nil && (*d.Effect < 0 || *d.Effect >= len(r.Effects)) {
				objections[i].Effect = nil
			}
		}
	}
	return r, true
}
