package makefile

import (
	"path"
	"slices"
	"strings"
)

// maxAlike is how many recipes of one shape are followed. Those that compile a thousand files do the same to each.
const maxAlike = 32

// isRepetitive reports whether enough recipes like this one have been followed. One that names a kill never is.
func (r *reading) isRepetitive(target string, steps []step) bool {
	shape := make([]byte, 0, 256)
	for _, s := range steps {
		if r.NamesKill(s.text) {
			return false
		}
		shape = appendShape(shape, s.text, target)
	}
	if r.shapes[string(shape)] >= maxAlike {
		return true
	}
	r.shapes[string(shape)]++
	return false
}

// appendShape adds a line without what differs from one file or numbered rule to the next. The words that say what is run stay whole.
func appendShape(shape []byte, line, target string) []byte {
	stem := strings.TrimSuffix(path.Base(target), path.Ext(target))
	isCommand := true
	for word := range strings.FieldsSeq(line) {
		switch extension := path.Ext(word); {
		case isCommand || isScriptExtension(extension):
			shape = append(shape, word...)
		case path.Base(strings.TrimSuffix(word, extension)) == stem:
			shape = append(shape, extension...)
		default:
			for i := range len(word) {
				if word[i] < '0' || word[i] > '9' {
					shape = append(shape, word[i])
				}
			}
		}
		shape = append(shape, ' ')
		isCommand = precedesCommand(word)
	}
	return shape
}

func isScriptExtension(extension string) bool {
	return slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".mk"}, extension)
}

func precedesCommand(word string) bool {
	return slices.Contains([]string{"&&", "||", "|", "run", "make", "-C", "sh", "bash"}, word) || strings.HasSuffix(word, ";")
}
