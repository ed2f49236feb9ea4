// Package summon starts the watcher, and keeps to one for each user and PID namespace.
// It is on the hook's path: finding the watcher at its post takes a few system calls.
package summon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// maxCardBytes holds a card with the longest path.
const maxCardBytes = 5 << 10

// ErrTaken says that another watcher is at the post.
var ErrTaken = errors.New("a watcher is already running")

// A Card says who holds the post.
type Card struct {
	model.ProcessID
	Program string
	Built   int64 // when the program's file was written
}

// A Post is a file that the watcher keeps locked, with its card inside.
type Post struct{ file *os.File }

func postPath() (string, error) {
	state, err := config.StateDir()
	return filepath.Join(state, "watchers", ledger.Digest(ledger.Scope())), err
}

// Holder returns the card of the watcher that is running, and whether one is. The card is empty while that starts.
func Holder() (Card, bool) {
	path, err := postPath()
	if err != nil {
		return Card{}, false
	}
	text, isHeld := readIfLocked(path)
	return parseCard(text), isHeld
}

// WatcherPID returns the PID of the watcher that is running, or zero.
func WatcherPID() int {
	card, _ := Holder()
	return card.PID
}

// The first byte is left out, since Windows lets nobody else read what is locked.
func (c Card) text() string {
	return fmt.Sprintf(" %d\n%d\n%d\n%s\n", c.PID, c.Birth, c.Built, c.Program)
}

func parseCard(text string) Card {
	fields := strings.SplitN(strings.TrimSuffix(text, "\n"), "\n", 4)
	if len(fields) < 4 {
		return Card{}
	}
	card := Card{Program: fields[3]}
	card.PID, _ = strconv.Atoi(fields[0])
	card.Birth, _ = strconv.ParseInt(fields[1], 10, 64)
	card.Built, _ = strconv.ParseInt(fields[2], 10, 64)
	return card
}

// Built tells one build of a program from another. It is zero if there is none.
func Built(program string) int64 {
	info, err := os.Stat(program)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// IsOutdatedBy reports whether a program should replace the holder. Of two installations, the later one keeps the post.
func (c Card) IsOutdatedBy(program string) bool {
	built := Built(program)
	if c.PID == 0 || built == 0 || built == c.Built {
		return false
	}
	return built > c.Built || Built(c.Program) != c.Built
}

// Take makes the caller the holder.
func Take(card Card) (*Post, error) {
	path, err := postPath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return nil, err
	}
	removeDeserted(filepath.Dir(path), path)
	file, _, err := regularfile.Open(path, os.O_RDWR|os.O_CREATE|regularfile.NoFollow)
	if err != nil {
		return nil, err
	}
	post := &Post{file}
	err = regularfile.Hold(file)
	if errors.Is(err, regularfile.ErrBusy) {
		err = ErrTaken
	}
	if err == nil {
		err = file.Truncate(0)
	}
	if err == nil {
		_, err = file.WriteString(card.text())
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return post, nil
}

// IsHeld reports whether hooks still find this post. They do not once the state directory was deleted.
func (p *Post) IsHeld() bool {
	held, _ := p.file.Stat()
	found, err := os.Stat(p.file.Name())
	return err == nil && os.SameFile(held, found)
}

// Leave frees the post. The file stays, since another watcher may have it open.
func (p *Post) Leave() { p.file.Close() }

// removeDeserted deletes the posts of earlier boots and containers.
func removeDeserted(dir, own string) {
	const longUnused = 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err != nil || path == own || time.Since(info.ModTime()) < longUnused {
			continue
		}
		if _, isHeld := readIfLocked(path); !isHeld {
			_ = os.Remove(path) // it is tried again next time
		}
	}
}
