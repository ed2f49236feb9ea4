package engine

import (
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

// maxTrails bounds what a loop records. Advice that is built on too few fails its own check.
const maxTrails = 256

type site struct {
	model.Site
	outer *site
	route *step
}

// At returns c inside the statement that is text[start:end].
func (c Context) At(dialect model.Dialect, text string, start, end int) Context {
	here := model.Site{Dialect: dialect, Text: text, Start: start, End: end, Line: c.line}
	c.site = &site{Site: here, outer: c.site, route: c.route}
	return c
}

// runsIn notes the directory of a statement's first program.
func (s *site) runsIn(dir string) {
	if s != nil && s.Dir == "" {
		s.Dir = dir
	}
}

// Trails returns where each effect was found.
func (m *Machine) Trails() []model.Trail { return m.found.trails }

func (c Context) noteTrail(effect int) {
	if len(c.m.found.trails) == maxTrails {
		return
	}
	trail := model.Trail{Effect: effect, Route: c.steps()}
	for s := c.site; s != nil; s = s.outer {
		here := s.Site
		for step := s.route; step != nil; step = step.outer {
			here.Depth++
		}
		trail.Sites = append(trail.Sites, here)
	}
	slices.Reverse(trail.Sites)
	for _, job := range c.m.background {
		trail.Jobs = append(trail.Jobs, job.PID())
	}
	c.m.found.trails = append(c.m.found.trails, trail)
}
