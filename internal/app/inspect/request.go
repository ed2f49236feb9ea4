package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/guardctl/guardctl/internal/model"
)

// ErrTooLarge marks a payload that is past the limit, rather than malformed.
var ErrTooLarge = errors.New("the payload is larger than 16 MiB")

// Unreadable returns the findings for a request that could not be read. It may be filled in as far as is known.
func Unreadable(request model.Request, cause error) Findings {
	request.Version = cmp.Or(request.Version, model.Version)
	kind := model.FailPayload
	switch {
	case errors.Is(cause, ErrTooLarge):
		kind = model.FailLimit
	case errors.Is(cause, os.ErrDeadlineExceeded):
		kind = model.FailDeadline
	}
	return Findings{Request: request, Failures: []model.Failure{{Kind: kind, Message: cause.Error()}}}
}

// normalise fills in a request's defaults and checks the rest.
func normalise(r model.Request) (model.Request, error) {
	r.Version = cmp.Or(r.Version, model.Version)
	r.Kind = cmp.Or(r.Kind, model.KindShell)
	if r.Version != model.Version {
		return r, fmt.Errorf("request version %d is not supported; this guardctl reads version %d", r.Version, model.Version)
	}
	if r.RuntimePID < 0 {
		return r, fmt.Errorf("runtime_pid %d is not a PID", r.RuntimePID)
	}
	if r.ShellPID < 0 {
		return r, fmt.Errorf("shell_pid %d is not a PID", r.ShellPID)
	}

	switch r.Kind {
	case model.KindShell:
		if r.Dialect == "" && r.ShellPID != 0 { // the shell itself will tell
			break
		}
		r.Dialect = cmp.Or(r.Dialect, model.Bash)
		if !IsShell(r.Dialect) {
			return r, fmt.Errorf("%.40q is not a shell dialect; use bash, sh, zsh, powershell or cmd", r.Dialect)
		}
	case model.KindCode, model.KindRuntimeCode:
		if r.Kind == model.KindCode && IsShell(r.Dialect) {
			r.Kind = model.KindShell
		} else if !isLanguage(r.Dialect) {
			return r, fmt.Errorf("%.40q is not a dialect of code; use python, javascript, typescript, perl, ruby or php", r.Dialect)
		}
	case model.KindFileEdit:
		if r.Path == "" {
			return r, errors.New("a file_edit request needs a path")
		}
	case model.KindSignal:
	default:
		return r, fmt.Errorf("%.40q is not a kind of request; use shell, code, runtime_code, file_edit or signal", r.Kind)
	}
	return r, nil
}

// IsShell reports whether a dialect is a shell's.
func IsShell(d model.Dialect) bool {
	switch d {
	case model.Bash, model.Sh, model.Zsh, model.PowerShell, model.Cmd:
		return true
	}
	return false
}

func isLanguage(d model.Dialect) bool {
	switch d {
	case model.Python, model.JavaScript, model.TypeScript, model.Perl, model.Ruby, model.PHP:
		return true
	}
	return false
}
