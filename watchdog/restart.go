package watchdog

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/term"

	"github.com/guardctl/guardctl/internal/app/resume"
	"github.com/guardctl/guardctl/internal/app/why"
)

// The wait before a restart doubles each time, because a resumed agent tends to repeat the fatal command.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
)

// refusalTime is how long a runtime may take to say that it has no such conversation.
const refusalTime = 30 * time.Second

func backOff(restarts int) time.Duration {
	return min(firstPause<<min(restarts, 10), longestPause)
}

// A plan says what to start, at first and after each kill.
type plan struct {
	first command
	again command // without SameSession, or until a conversation is known

	sameSession bool
	start       resume.Start // zero where the command names no runtime
	dir         string       // where start belongs
	program     string       // its file, which for a batch file is not the one that first runs

	conversation string // that was last resumed
	hasWorked    bool   // some agent has run a command, so its conversation is on disk
}

// newPlan checks the options, so that a mistake in them shows now and not after a crash.
func newPlan(o Options) (*plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	first, err := programCommand(o.Command)
	if err != nil {
		return nil, err
	}
	p := &plan{first: first, again: first, sameSession: o.SameSession}
	p.start, _ = resume.Read(o.Command, o.Profiles...)
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		p.start = p.start.WithoutTerminal()
	}
	p.program, _ = exec.LookPath(o.Command[0]) // first was found so
	p.dir, _ = os.Getwd()                      // the report then has no `cd`
	switch {
	case o.Resume != "":
		p.again, err = shellCommand(o.Resume)
	case !o.SameSession:
	case p.start.Profile.Name == "":
		err = fmt.Errorf("%w: %s is no runtime that guardctl knows", ErrCannotResume, first.name)
	case !p.start.CanResume():
		err = fmt.Errorf("%w: %s, started so, has no command for that", ErrCannotResume, p.start.Profile.Name)
	case p.start.Unsaved != "":
		err = fmt.Errorf("%w: with %s it is not saved", ErrCannotResume, p.start.Unsaved)
	}
	return p, err
}

func (o Options) check() error {
	switch {
	case len(o.Command) == 0:
		return errors.New("no agent is named")
	case o.Restarts < 0:
		return errors.New("the number of restarts cannot be negative")
	case o.Resume != "" && o.SameSession:
		return errors.New("--same-session and --resume are two ways to restart; give one")
	case o.Resume != "" && o.Restarts == 0:
		return errors.New("a command to resume is of no use without restarts")
	case o.SameSession && o.Restarts == 0:
		return errors.New("--same-session is of no use without restarts; add --restart N")
	case o.DenyTerminate && runtime.GOOS != "windows":
		return errors.New("only Windows can deny the right to terminate")
	}
	return nil
}

// addResume prefers the user's own arguments, since the ledger's are cut, and lack a launcher.
func (p *plan) addResume(report *why.Report, l *life, o Options) {
	if p.start.Profile.Name != l.session.Runtime || p.start.Moved != "" {
		report.AddResumeFromLedger(o.Profiles)
		return
	}
	report.AddResume(p.start, p.dir)
}

// after returns the command that follows a kill.
func (p *plan) after(l *life, report why.Report) (command, error) {
	if !p.sameSession {
		return p.again, nil
	}
	p.hasWorked = p.hasWorked || len(l.session.Commands) > 0
	if id := l.session.ResumeID(); resume.IsID(id) {
		if err := p.followMove(l); err != nil {
			return command{}, err
		}
		p.conversation = id
	}
	if p.conversation == "" {
		say("no conversation of it is on record, so it starts as it did at first; `guardctl doctor` shows whether its hook works")
		return p.first, nil
	}
	if p.start.TakesPrompt() {
		report.MarkTold()
	}
	argv := p.start.Argv(p.conversation, report.Prompt())
	return adapt(command{name: p.first.name, path: p.program, argv: argv, text: maskArgv(p.start.Argv(p.conversation, "..."))})
}

// followMove goes to the work tree that the runtime made, since the same option would make another.
func (p *plan) followMove(l *life) error {
	if p.start.Moved == "" || p.conversation != "" {
		return nil
	}
	here, _ := os.Stat(".")
	there, err := os.Stat(l.session.Dir)
	if err != nil || os.SameFile(here, there) {
		return fmt.Errorf("%w: the work tree that %s made is not known", ErrCannotResume, p.start.Moved)
	}
	if !filepath.IsAbs(p.program) {
		p.program = filepath.Join(p.dir, p.program)
	}
	return errors.Join(os.Chdir(l.session.Dir), os.Setenv("PWD", l.session.Dir))
}

// foundNothing reports whether a resumed runtime has refused its conversation, as one does that was killed before its first prompt.
func (p *plan) foundNothing(l *life, end ending) bool {
	failedAtOnce := end.status > 0 && end.status < 128 && !end.requested && time.Since(l.launched.Started) < refusalTime
	return p.conversation != "" && p.start.Moved == "" && !p.hasWorked && !l.isInLedger() && failedAtOnce
}
