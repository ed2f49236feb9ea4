package pull

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const (
	maxFailureLength = 500
	staleAfter       = 7 * 24 * time.Hour
)

// attempts is how the last pulls went.
type attempts struct {
	Version int       `json:"version"`
	Checked time.Time `json:"checked,omitzero"` // the last that worked, whether or not it found anything new
	Failed  time.Time `json:"failed,omitzero"`
	Failure string    `json:"failure,omitempty"`
	Failing bool      `json:"failing"` // the latest failed
}

func readAttempts(dir config.Dir) attempts {
	var a attempts
	if data, err := regularfile.Read(dir.PullStatusFile(), maxKeyBytes); err == nil {
		_ = json.Unmarshal(data, &a) // only history is lost
	}
	a.Version = model.Version
	return a
}

func noteAttempt(dir config.Dir, failure error) error {
	a := readAttempts(dir)
	a.Failing = failure != nil
	if a.Failing {
		a.Failed = time.Now().UTC()
		a.Failure = termtext.Brief(failure.Error(), maxFailureLength)
	} else {
		a.Checked = time.Now().UTC()
	}
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return replace(dir, dir.PullStatusFile(), data)
}

// A Status is the state of one directory's bundle.
type Status struct {
	attempts
	Scope    config.Scope `json:"scope"`
	URL      string       `json:"url"`
	InForce  bool         `json:"in_force"`
	Revision string       `json:"revision,omitempty"`
	Pulled   time.Time    `json:"pulled,omitzero"` // when this revision came

	damage error
}

// Statuses has an entry for each directory that names a bundle.
func Statuses(dirs []config.Dir) []Status {
	var statuses []Status
	for _, dir := range dirs {
		if source, _ := dir.BundleSource(); source != nil {
			statuses = append(statuses, StatusOf(dir, *source))
		}
	}
	return statuses
}

// StatusOf reads the state of a directory's bundle.
func StatusOf(dir config.Dir, source config.BundleSource) Status {
	s := Status{attempts: readAttempts(dir), Scope: dir.Scope, URL: source.Address()}
	var bundle *config.Bundle
	bundle, s.damage = config.ReadPulled(dir)
	if bundle != nil {
		s.InForce = true
		s.Revision = bundle.Revision
		s.Pulled = bundle.Pulled
	}
	return s
}

// Held says what is in force, and how old that is.
func (s Status) Held() string {
	if !s.InForce {
		return "no bundle is in force"
	}
	text := "no revision"
	if s.Revision != "" {
		text = "revision " + termtext.Brief(s.Revision, maxFailureLength)
	}
	text += ", pulled " + ago(s.Pulled)
	if !s.Checked.IsZero() {
		text += ", last confirmed " + ago(s.Checked)
	}
	return text
}

// Summary is Held, with the last failure if there has been one.
func (s Status) Summary() string {
	switch {
	case s.damage != nil:
		return s.damage.Error()
	case s.Failing:
		return fmt.Sprintf("%s; the last pull failed %s: %s", s.Held(), ago(s.Failed), s.Failure)
	case s.Failure != "":
		return fmt.Sprintf("%s; an earlier pull failed %s: %s", s.Held(), ago(s.Failed), s.Failure)
	}
	return s.Held()
}

// Trouble is the summary as an error if the bundle is missing, its last pull failed, or none has worked for a week.
func (s Status) Trouble() error {
	if !s.InForce || s.Failing || time.Since(s.Checked) > staleAfter {
		return errors.New(s.Summary())
	}
	return nil
}

func ago(when time.Time) string {
	switch age := max(time.Since(when), 0); {
	case age < 2*time.Minute:
		return fmt.Sprintf("%.0f s ago", age.Seconds())
	case age < 2*time.Hour:
		return fmt.Sprintf("%.0f min ago", age.Minutes())
	case age < 48*time.Hour:
		return fmt.Sprintf("%.0f h ago", age.Hours())
	default:
		return fmt.Sprintf("%.0f days ago", age.Hours()/24)
	}
}
