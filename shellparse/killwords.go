package shellparse

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// KillWords lists the words that NamesKill looks for: the names, in lower case,
// of the modelled programs and calls whose purpose is to end processes.
func KillWords() []string {
	var lists []string
	for _, entries := range declared {
		for _, entry := range *entries {
			if entry.Is(engine.Kills) {
				lists = append(lists, entry.Names)
			}
			lists = append(lists, entry.KillVerbs)
		}
	}
	var words []string
	for word := range strings.SplitSeq(strings.Join(append(lists, killingCalls...), ","), ",") {
		if word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// killWordIndex is built at first use, since most commands never need it.
var killWordIndex struct {
	once      sync.Once
	byInitial [128][]string
}

func indexKillWords() {
	for _, word := range KillWords() {
		for _, initial := range []byte{word[0], strings.ToUpper(word)[0]} {
			killWordIndex.byInitial[initial] = append(killWordIndex.byInitial[initial], word)
		}
	}
}

// NamesKill reports whether text has the name of a killing program or call as a whole word, in any case.
// It is the fallback for text that could not be analysed.
func NamesKill(text string) bool {
	killWordIndex.once.Do(indexKillWords)
	for start := 0; start < len(text); start++ {
		if !isWordByte(text, start) {
			continue
		}
		for _, word := range killWordIndex.byInitial[text[start]] {
			end := start + len(word)
			if end <= len(text) && !isWordByte(text, end) && strings.EqualFold(text[start:end], word) {
				return true
			}
		}
		for isWordByte(text, start) {
			start++
		}
	}
	return false
}

func isWordByte(text string, at int) bool {
	if at >= len(text) {
		return false
	}
	b := text[at]
	return b == '_' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9'
}
