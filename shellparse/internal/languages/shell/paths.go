package shell

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// A junction is a place where paths meet: the end of a branch, loop, function or shell.
type junction struct {
	mark      engine.Mark
	depth     int  // of redirections
	dropsVars bool // nothing after it reads them

	vars   []map[string]variable
	out    *output
	status engine.Status
}

func (s *shell) newJunction() *junction {
	return &junction{mark: s.vars.Mark(), depth: len(s.outer)}
}

// send records that the present path may arrive at j.
func (s *shell) send(c engine.Context, j *junction) {
	if s.dead {
		return
	}
	out := s.out
	if j.depth < len(s.outer) {
		out = s.outer[j.depth]
	}
	if len(j.vars) == 0 {
		j.out, j.status = out, s.status
	} else {
		j.out, j.status = j.out.or(out), j.status.Or(s.status)
	}
	var changes map[string]variable
	if !j.dropsVars {
		c.Spend(int(s.vars.Mark()-j.mark) / 8)
		changes = s.vars.Changes(j.mark)
	}
	j.vars = append(j.vars, changes)
}

// jump ends the present path, which goes on at j.
func (s *shell) jump(c engine.Context, j *junction) {
	s.send(c, j)
	s.dead = true
}

// join carries on with every path that arrived at j, and the present one.
func (s *shell) join(c engine.Context, j *junction) {
	if len(j.vars) == 0 {
		return
	}
	s.send(c, j)
	s.vars.Rewind(j.mark)
	s.vars.Merge(j.vars, s.get, variable.or)
	s.out, s.status, s.dead = j.out, j.status, false
}

// either evaluates n paths of which one will be taken.
func (s *shell) either(c engine.Context, n int, path func(i int)) {
	if n == 1 {
		path(0)
		return
	}
	end, out, status := s.newJunction(), s.out, s.status
	s.doubts++
	c.Either(n, func(i int) bool {
		s.out, s.status, s.dead = out, status, false
		path(i)
		continues := !s.dead
		s.jump(c, end)
		s.vars.Rewind(end.mark)
		return continues
	})
	s.doubts--
	s.join(c, end)
}

// branch evaluates whichever sides the present status allows.
func (s *shell) branch(c engine.Context, onSuccess, onFailure func()) {
	switch {
	case s.dead:
	case s.status == engine.Success:
		onSuccess()
	case s.status != engine.Undecided:
		onFailure()
	default:
		s.either(c, 2, func(i int) {
			if i == 0 {
				s.status = engine.Success
				onSuccess()
			} else {
				s.status = someFailure
				onFailure()
			}
		})
	}
}

// someFailure is a status known only not to be zero. `$?` then may be any other number.
const someFailure engine.Status = 256

// maybe evaluates a path that need not be taken.
func (s *shell) maybe(c engine.Context, path func()) {
	s.either(c, 2, func(i int) {
		if i == 1 {
			path()
		}
	})
}

// each evaluates one path for each alternative.
func each[T any](s *shell, c engine.Context, alternatives []T, path func(T)) {
	if !s.dead {
		s.either(c, len(alternatives), func(i int) { path(alternatives[i]) })
	}
}
