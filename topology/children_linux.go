package topology

import (
	"strconv"
	"strings"
)

// children fails on a kernel that was built without CONFIG_PROC_CHILDREN.
func (s *linuxSource) children(p *Process) (pids []int, ok bool) {
	for _, thread := range p.Threads() {
		text, readable := s.reader.Text(p.PID(), "task/"+strconv.Itoa(thread)+"/children")
		ok = ok || readable
		for field := range strings.FieldsSeq(text) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
	}
	return pids, ok
}
