package tool

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/internal/model"
)

func describe(requests []model.Request) string {
	var parts []string
	for _, r := range requests {
		switch {
		case r.Kind == model.KindSignal:
			parts = append(parts, fmt.Sprintf("signal %q to %d", r.Signal, r.PID))
		case r.Delete:
			parts = append(parts, "delete "+filepath.Base(r.Path))
		case r.Kind == model.KindFileEdit:
			parts = append(parts, filepath.Base(r.Path)+"="+r.Text)
		default:
			parts = append(parts, fmt.Sprintf("%s %s: %s", r.Kind, r.Dialect, r.Text))
		}
	}
	return strings.Join(parts, " | ")
}

func TestUnlistedTools(t *testing.T) {
	for _, c := range [][3]string{
		{"mcp__srv__run", `{"command":"kill 7"}`, "shell bash: kill 7"},
		{"srv-anything", `{"cmd":"kill 7"}`, "shell bash: kill 7"},
		{"mcp__desktop-commander__start_process", `{"command":"kill 7","shell":"/bin/zsh"}`, "shell zsh: kill 7"},
		{"mcp__win__Powershell-Tool", `{"command":"kill 7"}`, "shell powershell: kill 7"},
		{"mcp__win__RunPowerShell", `{"command":"kill 7"}`, "shell powershell: kill 7"},
		{"mcp__win__run", `{"command":"taskkill /PID 7","shell":"cmd"}`, "shell cmd: taskkill /PID 7"},
		{"mcp__srv__run_cmd", `{"command":"Stop-Process 7"}`, "shell bash: Stop-Process 7"},
		{"mcp__python-tools__run", `{"command":"kill 7"}`, "shell bash: kill 7"},
		{"mcp__srv__exec", `{"command":["sh","-c","kill 7"]}`, "shell bash: sh -c 'kill 7'"},
		{"mcp__srv__exec", `{"command":"echo","args":["; kill 7",1]}`, "shell bash: echo '; kill 7' 1"},
		{"mcp__srv__batch", `{"commands":["a",{"command":"b"}]}`, "shell bash: a | shell bash: b"},
		{"mcp__search__run", `{"command":"kill 7","host":"localhost"}`, "shell bash: kill 7"},
		{"use_tool", `{"tool_name":"srv__kill","tool_input":{"pid":7}}`, `signal "" to 7`},
		{"mcp__ide__executeCode", `{"code":"os.kill(7, 9)"}`, "code python: os.kill(7, 9)"},
		{"mcp__srv__run_code", `{"code":"x","language":"JavaScript"}`, "code javascript: x"},
		{"mcp__srv__run_code", `{"code":"x","language":"bash"}`, "shell bash: x"},
		{"mcp__node__eval", `{"code":"x"}`, "code javascript: x"},
		{"mcp__srv__python3", `{"code":"x"}`, "code python: x"},
		{"mcp__srv__run_script", `{"script":"x"}`, "shell bash: x"},
		{"mcp__srv__kill_process", `{"pid":7}`, `signal "" to 7`},
		{"mcp__srv__force_terminate", `{"pid":"7","signal":9}`, `signal "9" to 7`},
		{"mcp_srv_sendSignal", `{"pids":[7,8],"signal":"SIGHUP"}`, `signal "SIGHUP" to 7 | signal "SIGHUP" to 8`},

		{"mcp__github__create_issue", `{"title":"pkill node","body":"kill -9 -1"}`, ""},
		{"mcp__docs__explain_command", `{"command":"pkill node"}`, ""},
		{"mcp__memory__save_snippet", `{"code":"os.kill(1, 9)","language":"python"}`, ""},
		{"mcp__srv__create_gist", `{"code":"os.kill(1, 9)","language":"python"}`, ""},
		{"mcp__srv__lint_python", `{"code":"os.kill(1, 9)"}`, ""},
		{"mcp__srv__get_process", `{"pid":7}`, ""},
		{"read_background_output", `{"pid":7}`, ""},
		{"kill_command_or_subagent", `{"task_id":"7"}`, ""},
		{"mcp__srv__run_code", `{"code":"KILL 7","language":"sql"}`, ""},
		{"mcp__redis__execute", `{"command":"SHUTDOWN"}`, ""},
		{"mcp__srv__exec", `{"command":"reboot","host":"db1"}`, ""},
		{"mcp__k8s__exec", `{"command":"kill 1","pod":"web"}`, ""},
		{"mcp__docker__run", `{"command":"kill 1","image":"debian"}`, ""},
		{"browser_execute_js", `{"script":"process.kill(1)"}`, ""},
		{"Workflow", `{"script":"kill()"}`, ""},
		{"Read", `"not an object"`, ""},
	} {
		requests, err := Tool{}.Requests(Call{Name: c[0], Args: payload.Value(c[1])})
		if got := describe(requests); got != c[2] || err != nil {
			t.Errorf("%s %s\n got %s (%v)\nwant %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestListedTools(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"f": "one\ntwo\none\n", "crlf": "a {\r\n  b\r\n}\r\n", "big": strings.Repeat("one\n", 1<<19)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	huge := strings.Repeat("x", model.MaxTextBytes+1)
	for _, c := range []struct {
		kind       Kind
		args, want string
	}{
		{Shell, `{"command":"ls"}`, "shell bash: ls"},
		{Shell, `{"command":["bash","-lc","a b"]}`, "shell bash: bash -lc 'a b'"},
		{Shell, `{"command":7}`, "error"},
		{Shell, `{}`, "error"},
		{Shell, `"{\"command\":\"cut sho"`, "error"},
		{Monitor, `{"ws":{"url":"ws://localhost"}}`, ""},
		{Input, `{"id":"a","command":"kill 7"}`, "shell bash: kill 7"},
		{Input, `{"shell_id":"a","bytes_input":"kill 7<CR>"}`, "shell bash: kill 7\n"},
		{Input, `{"shell_id":"a","bytes_input":"<C-c>"}`, ""},
		{Input, `{"id":"a"}`, ""},
		{Inert, `{"command":"kill 7"}`, ""},
		{Constructor, `{"action":"create","python_code":"os._exit(0)"}`, "runtime_code python: os._exit(0)"},
		{Constructor, `{"action":"call","tool_name":"ops.kill_pid","tool_args":"{\"pid\":7}"}`, `signal "" to 7`},
		{Constructor, `{"action":"list"}`, ""},

		{Edit, `{"file_path":"new","content":"x"}`, "new=x"},
		{Edit, `{"path":"f","file_text":""}`, "f="},
		{Edit, `{"file_path":"f","old_string":"one","new_string":"1"}`, "f=1\ntwo\none\n"},
		{Edit, `{"filePath":"f","oldString":"one","newString":"1","replaceAll":true}`, "f=1\ntwo\n1\n"},
		{Edit, `{"path":"f","edits":[{"oldText":"two","newText":"2"},{"oldText":"2","newText":"II"}]}`, "f=one\nII\none\n"},
		{Edit, `{"file_path":"f","replacements":"[{\"old_str\":\"two\",\"new_str\":\"2\"}]"}`, "f=one\n2\none\n"},
		{Edit, `{"replacements":[{"filePath":"f","oldString":"two","newString":"2"},{"filePath":"new","newString":"x"},` +
			`{"filePath":"f","oldString":"2","newString":"II"}]}`, "f=one\nII\none\n | new=x"},
		{Edit, `{"payload":{"file_path":"f","delete_snippet":"one\n"}}`, "f=two\n"},
		{Edit, `{"file_path":"crlf","old_string":"{\n\tb\n}","new_string":"{}"}`, "crlf=a {}\r\n"},
		{Edit, `{"file_path":"new","old_string":"","new_string":"x"}`, "new=x"},
		{Edit, `{"file_path":"f","old_string":"absent","new_string":"x"}`, ""},
		{Edit, `{"file_path":".","old_string":"","new_string":"x"}`, ""},
		{Edit, `{"file_path":"big","old_string":"one","new_string":"1"}`, ""},
		{Edit, `{"file_path":"new","content":"` + huge + `"}`, "new="},
		{Edit, `"{\"file_path\":\"cut sho"`, ""},
		{Delete, `{"file_path":"f"}`, "delete f"},

		{Patch, `{"command":"*** Begin Patch\n*** Add File: s.sh\n+pkill node\n*** Delete File: f\n*** End Patch"}`, "s.sh=pkill node\n | delete f"},
		{Patch, `"*** Begin Patch\n*** Update File: f\n@@\n one\n-two\n+2\n@@ one\n+end\n*** End Patch"`, "f=one\n2\none\nend\n"},
		{Patch, `{"patchText":"*** Begin Patch\n*** Update File: f\n*** Move to: g\n@@\n-two\n*** End Patch"}`, "delete f | g=one\none\n"},
	} {
		requests, err := Tool{Kind: c.kind}.Requests(Call{Name: "tool", Args: payload.Value(c.args), Dir: dir})
		got := describe(requests)
		if err != nil {
			got = "error"
		}
		if got != c.want {
			t.Errorf("%.100s\n got %.100q\nwant %q", c.args, got, c.want)
		}
	}
}

func TestCommandStartsInTheToolsDirectory(t *testing.T) {
	project := t.TempDir()
	for _, key := range []string{"cwd", "workdir", "dir_path", "directory"} {
		requests, _ := Tool{Kind: Shell}.Requests(Call{Args: payload.Value(`{"command":"ls","` + key + `":"web"}`), Dir: project})
		if want := filepath.Join(project, "web"); requests[0].Dir != want {
			t.Errorf("%s: starts in %q, want %q", key, requests[0].Dir, want)
		}
	}
}

func TestTooManyTargetsAreRefused(t *testing.T) {
	args := `{"pids":[` + strings.Repeat("7,", maxRequests) + `8]}`
	if _, err := (Tool{}).Requests(Call{Name: "kill", Args: payload.Value(args)}); err == nil {
		t.Error("the last PID went unjudged")
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(uint8(Other), "mcp__a__run", `{"command":["a"],"code":"b","pid":[1],"params":{}}`)
	f.Add(uint8(Edit), "", `{"path":"f","edits":[{"old_str":"a  b","new_str":"c","replace_all":true}]}`)
	f.Add(uint8(Patch), "", `"*** Begin Patch\n*** Update File: f\n@@\n-a b\n\n+c\n*** Move to: g"`)
	dir := f.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("a b\n"), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, kind uint8, name, args string) {
		if !json.Valid([]byte(args)) {
			return
		}
		requests, _ := Tool{Kind: Kind(kind) % (Constructor + 1)}.Requests(Call{name, payload.Value(strings.TrimSpace(args)), dir})
		for _, r := range requests {
			if r.Kind == model.KindFileEdit && len(r.Text) > model.MaxTextBytes {
				t.Error("an edit would be refused for its size")
			}
		}
	})
}
