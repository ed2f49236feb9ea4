package watchdog

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// adapt runs a batch file, which is how npm installs agents, so that its arguments stay text.
func adapt(c command) (command, error) {
	if extension := strings.ToLower(filepath.Ext(c.path)); extension != ".cmd" && extension != ".bat" {
		return c, nil
	}
	words := []string{batchWord(filepath.Clean(c.path))}
	for _, arg := range c.argv[1:] {
		if strings.ContainsAny(arg, "\r\n") {
			return c, errors.New("cannot pass a line break to the batch file " + c.path)
		}
		words = append(words, batchWord(arg))
	}
	return inCmd(c, strings.Join(words, " ")), nil
}

// batchWord quotes an argument for cmd.exe, and for the program that a batch file hands it on to.
func batchWord(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\"%!^&|<>(),;=") {
		return arg
	}
	word, backslashes := []byte{'"'}, 0
	for _, c := range []byte(arg) {
		switch c {
		case '"':
			word = append(append(word, strings.Repeat(`\`, backslashes)...), '"')
		case '%':
			word = append(word, "%%cd:~,"...) // an empty expansion, which keeps two percent signs from naming a variable
		}
		if word, backslashes = append(word, c), backslashes+1; c != '\\' {
			backslashes = 0
		}
	}
	return string(word) + strings.Repeat(`\`, backslashes) + `"`
}

// shellCommand runs text in cmd.exe.
func shellCommand(text string) (command, error) {
	if strings.TrimSpace(text) == "" || strings.ContainsAny(text, "\r\n") {
		return command{}, errors.New("the command to resume must be one line of cmd.exe")
	}
	return inCmd(command{name: "cmd.exe", argv: []string{"cmd.exe", "/c", text}, text: maskText(text)}, text), nil
}

func inCmd(c command, text string) command {
	system, _ := windows.GetSystemDirectory()
	c.path = filepath.Join(cmp.Or(system, os.Getenv("SystemRoot")+`\System32`), "cmd.exe")
	c.sys.CmdLine = `cmd.exe /d /e:on /v:off /s /c "` + text + `"`
	return c
}
