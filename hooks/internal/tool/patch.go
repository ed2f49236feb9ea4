package tool

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// patch reads the format of OpenAI's apply_patch tool. Files past the first maxRequests go unjudged,
// since no edit is refused for its size.
func patch(call Call) []model.Request {
	text := call.Args.Text() + call.Args.Get("command", "patchText", "patch", "input").Text()
	var requests []model.Request
	var sections int
	var movable string // a "Move to" line comes between a file's heading and its hunks
	for section := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n*** ") {
		heading, body, _ := strings.Cut(section, "\n")
		verb, path, _ := strings.Cut(heading, ": ")
		path = strings.TrimSpace(path)
		switch verb {
		case "Add File":
			requests = append(requests, write(call.Dir, path, sides(body).new)...)
		case "Delete File":
			requests = append(requests, remove(call.Dir, path)...)
		case "Update File":
			movable = path
			if draft := applyHunks(resolve(call.Dir, path), body); draft.changed {
				requests = append(requests, write(call.Dir, path, draft.text)...)
			}
		case "Move to":
			requests = append(requests, remove(call.Dir, movable)...)
			requests = append(requests, write(call.Dir, path, applyHunks(resolve(call.Dir, movable), body).text)...)
		}
		if sections++; sections > maxRequests {
			break
		}
	}
	return requests
}

func applyHunks(path, hunks string) draft {
	draft := open(path)
	for hunk := range strings.SplitSeq("\n"+hunks, "\n@@") {
		_, lines, _ := strings.Cut(hunk, "\n")
		switch change := sides(lines); {
		case change.old != "":
			draft.replace(change)
		case change.new != "" && draft.work > 0:
			draft.work -= len(draft.text)
			draft.text, draft.changed = draft.text+change.new, true
		}
	}
	return draft
}

// sides returns a hunk's text before and after.
func sides(hunk string) replacement {
	var before, after strings.Builder
	for line := range strings.Lines(hunk) {
		text := strings.TrimSuffix(line[1:], "\n") + "\n"
		if line[0] != '+' {
			before.WriteString(text)
		}
		if line[0] != '-' {
			after.WriteString(text)
		}
	}
	return replacement{old: before.String(), new: after.String()}
}
