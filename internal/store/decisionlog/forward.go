package decisionlog

import (
	"bytes"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/systemlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// forward sends a masked record to the system log, if the machine's configuration asks for that.
// A failure is nothing that an agent could mend, so only `doctor` tells of it.
func forward(r Record) {
	if !config.SendsToSystemLog() {
		return
	}
	level := systemlog.Info
	switch {
	case r.Denied():
		level = systemlog.Warning
	case r.Verdict == "" || len(r.PolicyWarnings) > 0:
		level = systemlog.Notice
	}
	_ = systemlog.Send(level, encodeWithin(r, systemlog.MaxBytes))
}

// encodeWithin gives up ever more of a record until it fits, since a line that the system log cut would not be JSON.
func encodeWithin(r Record, limit int) []byte {
	var line []byte
	for _, shorten := range []func(*Record){func(*Record) {}, dropAdvice, dropEvidence, cutTexts, dropTexts} {
		shorten(&r)
		line, _ = encode(r)
		line = bytes.TrimSpace(line)
		if len(line) <= limit {
			break
		}
	}
	return line
}

// dropAdvice leaves the policy's input whole, so the record can still be replayed.
func dropAdvice(r *Record) {
	r.Reason = ""
	r.Retry = ""
	r.Suggestion = ""
}

func dropEvidence(r *Record) {
	r.Shortened = true
	r.Effects = nil
	r.Gaps = nil
	r.Failures = nil
	r.Warnings = nil
	r.Details = nil
	r.Process = nil
	r.Denials = firstRules(r.Denials)
	r.PolicyWarnings = firstRules(r.PolicyWarnings)
}

func firstRules(objections []model.Denial) []model.Denial {
	const most, longest = 3, 60
	var rules []model.Denial
	for _, objection := range objections {
		rule := termtext.Cut(objection.Rule, longest)
		if len(rules) < most && !slices.ContainsFunc(rules, func(d model.Denial) bool { return d.Rule == rule }) {
			rules = append(rules, model.Denial{Rule: rule})
		}
	}
	return rules
}

func cutTexts(r *Record) {
	for _, text := range []*string{&r.Message, &r.Request.Text, &r.Request.Dir, &r.Request.Path, &r.Request.Session} {
		*text = termtext.Cut(*text, systemlog.MaxBytes/8)
	}
}

func dropTexts(r *Record) {
	r.Request = model.Request{}
	r.Message = ""
}
