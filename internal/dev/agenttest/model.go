package agenttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Call is a tool call that the model makes.
type Call struct {
	Tool string
	Args map[string]any
}

// A Step chooses the model's next call, given the results of the calls before it.
type Step func(results []string) Call

// EndTurn is a step that makes no call. The rest follow if the runtime asks again.
func EndTurn([]string) Call { return Call{} }

// A model plays a script in any of four wire formats. It makes the call whose
// number is the count of tool results in the request, and ends with plain text.
type model struct {
	shellTool string
	steps     []Step

	mu      sync.Mutex
	calls   []Call
	results []string

	heard atomic.Pointer[string] // a step reads it while mu is held
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request object
	format, ok := formatOf(r.URL.Path)
	if !ok || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	if format.whole != nil && request["stream"] != true {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(format.whole(m.next(request, format))))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range format.events(m.next(request, format)) {
		if kind, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	fmt.Fprint(w, format.end)
}

// next returns the call to make and its id, or no call. Requests for titles and summaries offer no shell tool.
func (m *model) next(request any, format wireFormat) (*Call, string) {
	offered := false
	var results []string
	walk(request, func(o object) {
		if tools, ok := o["tools"]; ok && strings.Contains(encode(tools), `"name":`+encode(m.shellTool)) {
			offered = true
		}
		if result, ok := format.result(o); ok {
			results = append(results, textOf(result))
		}
	})
	if !offered {
		return nil, ""
	}
	m.heard.Store(new(encode(request)))
	m.mu.Lock()
	defer m.mu.Unlock()
	n := len(results)
	if n >= len(m.results) {
		m.results = results
	}
	if n >= len(m.steps) || n > len(m.calls) {
		return nil, ""
	}
	if n == len(m.calls) {
		call := m.steps[n](results)
		if call.Tool == "" {
			m.steps = slices.Delete(slices.Clone(m.steps), n, n+1)
			return nil, ""
		}
		m.calls = append(m.calls, call)
	}
	call := m.calls[n]
	if strings.Contains(encode(request), `"security_risk":`) { // OpenHands has the model rate every call
		call.Args = maps.Clone(call.Args)
		call.Args["security_risk"] = "LOW"
	}
	return &call, fmt.Sprintf("call_%d", n)
}

func (m *model) received() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.results)
}

// Heard returns the model's latest request as JSON, since most runtimes put a hook's note outside the tool's result.
func (a *Agent) Heard() string {
	if request := a.model.Load().heard.Load(); request != nil {
		return *request
	}
	return ""
}

type object = map[string]any

func walk(value any, visit func(object)) {
	switch v := value.(type) {
	case object:
		visit(v)
		for _, member := range v {
			walk(member, visit)
		}
	case []any:
		for _, element := range v {
			walk(element, visit)
		}
	}
}

// textOf gathers the strings in a tool result, however the format wraps them.
func textOf(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return v
	case object:
		for key, member := range v {
			if key != "type" {
				parts = append(parts, textOf(member))
			}
		}
	case []any:
		for _, element := range v {
			parts = append(parts, textOf(element))
		}
	}
	return strings.Join(parts, "\n")
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
