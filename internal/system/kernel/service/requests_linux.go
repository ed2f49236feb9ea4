package service

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/guardctl/guardctl/internal/system/kernel"
)

func readRequest(from io.Reader) (kernel.Request, error) {
	var request kernel.Request
	message, err := io.ReadAll(io.LimitReader(from, kernel.MaxRequestBytes+1))
	if err != nil {
		return request, err
	}
	if len(message) > kernel.MaxRequestBytes {
		return request, fmt.Errorf("the request is over %d bytes", kernel.MaxRequestBytes)
	}
	err = json.Unmarshal(message, &request)
	switch {
	case err != nil:
		return request, fmt.Errorf("the request is unreadable: %w", err)
	case request.Version != kernel.Version:
		return request, fmt.Errorf("it speaks version %d and the caller %d; run `sudo guardctl install --kernel` again", kernel.Version, request.Version)
	case len(request.Protected) > kernel.MaxProtected:
		return request, fmt.Errorf("the request names over %d processes", kernel.MaxProtected)
	}
	return request, nil
}

// answer serves the one request that a caller sends.
func (r *registry) answer(caller process, account *account, from io.Reader) kernel.Reply {
	request, err := readRequest(from)
	if err != nil {
		return kernel.Reply{Error: err.Error()}
	}
	account.turn.Lock()
	defer account.turn.Unlock()
	r.Lock()
	defer r.Unlock()
	r.fileEvents() // so that a refusal is there as soon as the refused call has returned

	var reply kernel.Reply
	switch request.Operation {
	case kernel.OpStatus:
		reply.Mechanism = r.mechanism
		for _, s := range r.liveFor(caller.viewer) {
			reply.Runtimes = append(reply.Runtimes, s.runtime())
		}
	case kernel.OpCheck:
		reply.IsCurrent = slices.ContainsFunc(r.liveFor(caller.viewer), func(s *session) bool {
			return s.runtime().PID == request.Runtime.PID && s.isCurrent()
		})
	case kernel.OpEnrol:
		if err := r.enrol(caller, request); err != nil {
			reply.Error = err.Error()
		}
	case kernel.OpRefusals:
		reply.Events = account.takeRefusals(caller.viewer)
	case kernel.OpSignals:
		for _, s := range append(r.liveFor(caller.viewer), account.ended...) {
			runtime := s.runtime()
			if s.viewer == caller.viewer && runtime.PID == request.Runtime.PID && runtime.Birth == request.Runtime.Birth {
				reply.Events = slices.Clone(s.signals)
			}
		}
	default:
		reply.Error = fmt.Sprintf("unknown operation %.40q", request.Operation)
	}
	return reply
}

func (r *registry) liveFor(v viewer) []*session {
	var live []*session
	for _, s := range r.sessions {
		if s.viewer == v {
			live = append(live, s)
		}
	}
	return live
}
