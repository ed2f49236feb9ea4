package guard

import (
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
)

// A Request is something an agent is about to do. For a bash command only Text is needed;
// set Dir to where it will run, and OwnGroup if commands get a process group of their own.
type Request = model.Request

// A Decision is the verdict on a request. If Denied reports true, give Reason to the model and do not
// go ahead. Effects, Denials, Gaps and Failures are the evidence.
type Decision = model.Decision

// A Profile says how one agent runtime shows in the process table.
type Profile = model.Profile

// The parts of a request and a decision. docs/embedding.md and docs/policy.md describe their fields and values.
type (
	Kind     = model.Kind
	Dialect  = model.Dialect
	Verdict  = model.Verdict
	Effect   = model.Effect
	Action   = model.Action
	Selector = model.Selector
	Step     = model.Step
	Target   = model.Target
	Role     = model.Role
	Owner    = model.Owner
	Denial   = model.Denial
	Gap      = model.Gap
	Failure  = model.Failure
)

// The verdicts. Allow means no objection, never an approval.
const (
	Allow = model.Allow
	Deny  = model.Deny
)

// The owners of a target.
const (
	OwnerThis  = model.OwnerThis  // this session
	OwnerPeer  = model.OwnerPeer  // another session that is alive
	OwnerEnded = model.OwnerEnded // a session that has ended
	OwnerNone  = model.OwnerNone  // the user or the system
)

// A harness sets these variables for each command, so that what the command starts is known as its session's.
const (
	SessionVar    = model.SessionVar    // to the request's Session
	RuntimePIDVar = model.RuntimePIDVar // to the runtime's PID
)

// The kinds of request.
const (
	KindShell       = model.KindShell       // Text is a command for the shell that Dialect names
	KindCode        = model.KindCode        // Text is a program in Dialect, run as a new process
	KindRuntimeCode = model.KindRuntimeCode // Text is a program in Dialect, run inside the runtime
	KindFileEdit    = model.KindFileEdit    // Text becomes the whole content of Path
	KindSignal      = model.KindSignal      // Signal goes to PID
)

// The dialects.
const (
	Bash       = model.Bash
	Sh         = model.Sh
	Zsh        = model.Zsh
	PowerShell = model.PowerShell
	Cmd        = model.Cmd
	Python     = model.Python
	JavaScript = model.JavaScript
	TypeScript = model.TypeScript
	Perl       = model.Perl
	Ruby       = model.Ruby
	PHP        = model.PHP
)

// Caller says which process is the runtime when a request names none.
type Caller = inspect.Caller

// The callers.
const (
	InProcess = inspect.InProcess // this process
	Hook      = inspect.Hook      // the one that started this process, past any short-lived shells
	Child     = inspect.Child     // this process's parent
)

// ErrTooLarge, as the cause given to [Guard.Unreadable], says that a payload is past the limit rather than malformed.
var ErrTooLarge = inspect.ErrTooLarge
