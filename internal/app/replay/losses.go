package replay

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/secrets"
)

// A Loss is why a record may not give the policy what it would have been given.
type Loss string

// The losses.
const (
	Shortened    Loss = "shortened"
	Masked       Loss = "masked"
	FileContent  Loss = "file_content"
	OldFormat    Loss = "old_format"
	PolicyFailed Loss = "policy_failed"
)

// Meaning says a loss in words.
func (l Loss) Meaning() string {
	return map[Loss]string{
		Shortened:    "long text or lists were cut",
		Masked:       "secrets were masked",
		FileContent:  "a file's content is not logged",
		OldFormat:    "it is older than fields that the policy reads",
		PolicyFailed: "the policy of that time failed",
	}[l]
}

func (p *Replay) lossesOf(r decisionlog.Record) []Loss {
	var losses []Loss
	if r.Shortened {
		losses = append(losses, Shortened)
	}
	input, _ := json.Marshal([]any{r.Request, r.Effects, r.Gaps, r.Failures})
	if bytes.Contains(input, []byte(secrets.Placeholder)) {
		losses = append(losses, Masked)
	}
	if r.Request.Kind == model.KindFileEdit && !r.Request.Delete {
		losses = append(losses, FileContent)
	}
	if p.readsLaterFields && r.GuardctlVersion == "" && !slices.ContainsFunc(r.Effects, hasOwners) {
		losses = append(losses, OldFormat)
	}
	if slices.ContainsFunc(r.Failures, isPolicysFailure) {
		losses = append(losses, PolicyFailed)
	}
	return losses
}

func hasOwners(e model.Effect) bool {
	return slices.ContainsFunc(e.Targets, func(t model.Target) bool { return t.Owner != "" })
}

// readsLaterFields reports whether policy names a part of the input that the first release did not have.
func readsLaterFields(policies []config.Policy) bool {
	field := regexp.MustCompile(`[."](owner|in_project|sweep|client|listener|interpreter|gaps|settings|shell_pid|ends_session)\b`)
	return slices.ContainsFunc(policies, func(p config.Policy) bool {
		return slices.ContainsFunc(p.Sources, func(s config.Source) bool { return field.MatchString(s.Text) })
	})
}
