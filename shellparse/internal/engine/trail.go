package engine

import (
	"github.com/guardctl/guardctl/internal/model"
)

// maxTrails bounds what a loop records. Advice that is built on too few fails its own check.
const maxTrails = 256

type trailsKey struct{}

func (c Context) trails() *[]model.Trail {
	return Once(c, trailsKey{}, func() *[]model.Trail { return new([]model.Trail) })
}

// Trails returns where each effect was found.
func (m *Machine) Trails() []model.Trail { return *Context{m: m}.trails() }

func (c Context) noteTrail(effect int) {
	trails := c.trails()
	if len(*trails) == maxTrails {
		return
	}
	trail := model.Trail{Effect: effect, Route: c.steps()}
	for _, job := range c.m.background {
		trail.Jobs = append(trail.Jobs, job.PID())
	}
	*trails = append(*trails, trail)
}
