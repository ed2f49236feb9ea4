package shell

import "strings"

// lengthen rewrites the form of zsh at which the parser stopped, or returns "". Lines keep their numbers.
func (r *repairer) lengthen(before, rest string) string {
	previous := strings.TrimRight(before, " \t")
	switch {
	case strings.HasPrefix(rest, ";") && strings.HasSuffix(strings.TrimRight(previous, "!|"), "&"):
		return before + " " + rest[1:]
	case !strings.HasSuffix(previous, "]]") && !strings.HasSuffix(previous, "))"):
		return ""
	case strings.HasPrefix(rest, "{"):
		return before + "; then " + closeIf(rest, blockEnd(rest))
	}
	statements, err := r.read(rest)
	if at := errorOffset(err); len(statements) == 0 && at > 0 && strings.HasPrefix(rest[at:], ")") {
		statements, _ = r.read(rest[:at])
	}
	if len(statements) == 0 {
		return ""
	}
	return before + "; then " + closeIf(rest, min(int(statements[0].End().Offset()), len(rest)))
}

// closeIf adds the "fi" to an if whose body, text[:end], follows its test directly.
func closeIf(text string, end int) string {
	body, after := text[:end], strings.TrimLeft(text[end:], " \t")
	switch {
	case strings.HasPrefix(after, "elif"):
		return strings.TrimSuffix(body, ";") + "; " + after
	case strings.HasPrefix(after, "else"):
		return strings.TrimSuffix(body, ";") + "; " + closeIf(after, blockEnd(after))
	case strings.HasSuffix(body, ";") || strings.HasSuffix(body, "&"):
		return body + " fi; " + after
	}
	return body + "; fi " + after
}

// blockEnd returns the end of the first block in braces.
func blockEnd(text string) int {
	return min(closerOf(text, strings.Index(text, "{")+1, "{")+1, len(text))
}
