package shellparse

import "strings"

// killWords are the names, in lower case, of the modelled programs and calls whose purpose is to end processes.
const killWords = "kill pkill killall killall5 fuser kill-port fkill start-stop-daemon " +
	"killpg pthread_kill pidfd_send_signal send_signal posix_kill terminate terminateprocess " +
	"taskkill tskill stop-process spps stop-computer restart-computer logoff " +
	"kill-server kill-session kill-window kill-pane reboot poweroff shutdown halt"

// KillWords lists the words that NamesKill looks for.
func KillWords() []string { return strings.Fields(killWords) }

// NamesKill reports whether text has the name of a killing program or call as a whole word, in any case.
// It is the fallback for text that could not be analysed.
func NamesKill(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(killWords) {
		for from := 0; ; {
			at := strings.Index(text[from:], word)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(word)
			if !isWordByte(text, start-1) && !isWordByte(text, end) {
				return true
			}
			from = end
		}
	}
	return false
}

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	b := text[at]
	return b == '_' || b >= 'a' && b <= 'z' || b >= '0' && b <= '9'
}
