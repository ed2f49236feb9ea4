package topology

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// A Claim is a session that started a process.
type Claim struct {
	model.Session

	// Guessed says that the signs would also fit a process of someone else's, so nothing is ended on their word.
	Guessed bool
}

// Owner says who started the process.
func (p *Process) Owner() model.Owner {
	if p.owner == "" {
		p.owner = p.table.findOwner(p)
	}
	return p.owner
}

func (t *Table) findOwner(p *Process) model.Owner {
	role := t.Role(p)
	switch {
	case p.planned, role == model.RoleRuntime:
		return model.OwnerThis
	case t.outer != nil && p.PID() == 1, p.IsWatcher():
		return model.OwnerNone
	case t.outer != nil:
		return model.OwnerThis
	case p.record.Owner != "" && t.recorded.Host == t.Runtime().PID():
		return p.record.Owner
	case role == model.RoleCompanion && t.isClient(p):
		return model.OwnerThis
	}
	isOwnRole := role == model.RoleTask || role == model.RoleHelper
	if isOwnRole && (t.startedByShell(p.Ancestors()) || p.Under(t.Runtime().PID()) && !t.describe(t.Runtime()).Shared) {
		return model.OwnerThis // with no need for the ledger
	}
	claims := t.claimsOn(p)
	switch {
	case slices.ContainsFunc(claims, t.isThisSession), len(claims) > 0 && t.actsFor(claims[0]):
		return model.OwnerThis
	case len(claims) > 0 && claims[0].Live:
		return model.OwnerPeer
	case len(claims) > 0:
		return model.OwnerEnded
	case isOwnRole && (p.record.Role != "" || !t.isTakenOver(t.detachedPart(p))):
		return model.OwnerThis
	case role == model.RolePeer:
		return model.OwnerPeer
	}
	return model.OwnerNone
}

// isClient reports whether p is a front end of the runtime's daemon, and no session of its own.
// Nothing says which conversation it shows, so each has the benefit of the doubt.
func (t *Table) isClient(p *Process) bool {
	runtime := t.Runtime()
	return t.IsSharedDaemon(runtime) && t.ProfileOf(p) == t.ProfileOf(runtime) && !t.IsSharedDaemon(p) && len(t.notedAt(p)) == 0
}

// isThisSession gives a conversation the benefit of the doubt where its process does not say which one started what.
func (t *Table) isThisSession(claim Claim) bool {
	runtime := t.Runtime()
	if claim.PID != runtime.PID() || claim.Birth != runtime.Birth() {
		return false
	}
	return !claim.Shared || claim.ID() == "" || t.options.Conversation == "" || claim.ID() == t.options.Conversation
}

// actsFor reports whether what stands for the runtime is only a part of the session around it: the shell
// from which an agent calls `explain`, a wrapper round its hook, or the worker behind its launcher.
func (t *Table) actsFor(claim Claim) bool {
	runtime := t.Runtime()
	if t.ProfileOf(runtime) != nil {
		parent := runtime.Parent()
		return parent != nil && parent.PID() == claim.PID && t.launches(parent, runtime)
	}
	around := slices.DeleteFunc(t.claimsOn(runtime), t.isThisSession)
	return len(around) > 0 && around[0].Is(claim.Session)
}

// ClaimOn returns the session that started p, and whether any did. Of nested ones, it is the innermost that is alive.
func (t *Table) ClaimOn(p *Process) (Claim, bool) {
	claims := t.claimsOn(p)
	if len(claims) == 0 {
		return Claim{}, false
	}
	return claims[0], true
}

// claimsOn lists the sessions that p belongs to, the live ones first. A subagent's process belongs to its parent's too.
func (t *Table) claimsOn(p *Process) []Claim {
	if p.IsWatcher() {
		return nil
	}
	line := append([]*Process{p}, p.Ancestors()...)
	var claims []Claim
	for at, ancestor := range line {
		if t.isRuntime(ancestor) {
			session := t.sessionAt(ancestor, t.conversationBelow(ancestor, line[:at]))
			claims = append(claims, Claim{Session: session})
		}
	}
	claims = append(t.claimsByMarks(p), claims...)
	for i, claim := range claims {
		claims[i].Session = t.heirOf(claim.Session)
	}
	slices.SortStableFunc(claims, func(a, b Claim) int {
		switch {
		case a.Live == b.Live:
			return b.Started.Compare(a.Started)
		case a.Live:
			return -1
		}
		return 1
	})
	return claims
}

// Peers selects among the processes of other sessions that are alive.
func (t *Table) Peers(why string, test func(*Process) bool) []Match {
	var matches []Match
	for _, p := range t.All() {
		if test(p) && t.Get(p.PID()) != nil && p.Owner() == model.OwnerPeer {
			matches = append(matches, Match{p, why})
		}
	}
	return matches
}
