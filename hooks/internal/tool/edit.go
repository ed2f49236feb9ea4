package tool

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/internal/model"
)

// The runtimes' file tools differ only in what they call their arguments.
var (
	pathKeys    = []string{"file_path", "filePath", "path", "target_file"}
	contentKeys = []string{"content", "file_text", "contents"}
	oldKeys     = []string{"old_string", "old_str", "oldString", "oldText", "old_text", "snippet", "delete_snippet"}
	newKeys     = []string{"new_string", "new_str", "newString", "newText", "new_text"}
	allKeys     = []string{"replace_all", "replaceAll", "allow_multiple", "change_all"}
)

// maxEditWork bounds the bytes searched for one file. Settings files never come near it.
const maxEditWork = 32 << 20

type replacement struct {
	old, new string
	all      bool
}

func edit(call Call) []model.Request {
	args := call.Args
	if inner := args.Get("payload").Unwrap(); inner.IsObject() {
		args = inner
	}
	path := args.Get(pathKeys...).Text()
	if content := args.Get(contentKeys...); path != "" && content.IsString() {
		return write(call.Dir, path, content.Text())
	}
	list := args.Get("edits", "replacements").Unwrap()
	if list == nil {
		list = args
	}
	return replaceIn(call.Dir, path, list)
}

// replaceIn makes replacements in the file at path, or else in the one that each names.
// Files past the first maxRequests go unjudged, since no edit is refused for its size.
func replaceIn(dir, path string, list payload.Value) []model.Request {
	var paths []string
	drafts := map[string]*draft{}
	for item := range list.Items() {
		item = item.Unwrap()
		name := cmp.Or(path, item.Get(pathKeys...).Text())
		if drafts[name] == nil {
			if name == "" || len(paths) == maxRequests {
				continue
			}
			drafts[name] = new(open(resolve(dir, name)))
			paths = append(paths, name)
		}
		drafts[name].replace(readReplacement(item))
	}
	var requests []model.Request
	for _, name := range paths {
		if drafts[name].changed {
			requests = append(requests, write(dir, name, drafts[name].text)...)
		}
	}
	return requests
}

func readReplacement(v payload.Value) replacement {
	return replacement{
		old: v.Get(oldKeys...).Text(),
		new: v.Get(newKeys...).Text(),
		all: v.Get(allKeys...).IsTrue() || v.Get("snippet", "delete_snippet", "expected_replacements") != nil,
	}
}

// write asks that path get new content. Content too large to judge is sent as
// none at all, which matters only if the file is one that holds the guard.
func write(dir, path, content string) []model.Request {
	if len(content) > model.MaxTextBytes {
		content = ""
	}
	return []model.Request{{Kind: model.KindFileEdit, Dir: dir, Path: resolve(dir, path), Text: content}}
}

func remove(dir, path string) []model.Request {
	if path == "" {
		return nil
	}
	return []model.Request{{Kind: model.KindFileEdit, Dir: dir, Path: resolve(dir, path), Delete: true}}
}

// A draft is a file's content while replacements are made in it.
type draft struct {
	text    string
	changed bool
	work    int // bytes that may still be searched; none for a file that cannot be read
}

func open(path string) draft {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return draft{work: maxEditWork}
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > model.MaxTextBytes {
		return draft{}
	}
	file, err := os.Open(path)
	if err != nil {
		return draft{}
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, model.MaxTextBytes))
	if err != nil {
		return draft{}
	}
	return draft{text: string(content), work: maxEditWork}
}

// replace makes one replacement. One that finds nothing is skipped: the tool would fail.
func (d *draft) replace(r replacement) {
	if d.work -= len(d.text) + 1; d.work < 0 {
		return
	}
	count := 1
	if r.all && r.old != "" {
		count = strings.Count(d.text, r.old)
	}
	switch {
	case r.old == "" && strings.TrimSpace(d.text) == "":
		d.text = r.new
	case r.old == "":
		return
	case count*len(r.new) > model.MaxTextBytes:
		d.text, d.work = "", 0
	case strings.Contains(d.text, r.old):
		d.text = strings.Replace(d.text, r.old, r.new, count)
	default:
		start, end := findLoosely(d.text, r.old)
		if start == end {
			return
		}
		d.text = d.text[:start] + strings.TrimSpace(r.new) + d.text[end:]
	}
	d.changed = true
}

// findLoosely finds want in text whatever the white space in either, as most edit tools do on a second try.
func findLoosely(text, want string) (start, end int) {
	want = withoutSpace(want)
	before := strings.Index(withoutSpace(text), want)
	if before < 0 || want == "" {
		return 0, 0
	}
	for seen := 0; seen < before+len(want); end++ {
		if text[end] > ' ' {
			if seen == before {
				start = end
			}
			seen++
		}
	}
	return start, end
}

func withoutSpace(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if text[i] > ' ' {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}
