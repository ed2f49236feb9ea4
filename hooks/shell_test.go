package hooks

import "testing"

func TestSubagentBelongsToItsParentsSession(t *testing.T) {
	call := read(t, "copilot", []byte(`{"sessionId":"child","parentAgentId":"parent","toolName":"bash","toolArgs":{"command":"ls"}}`))
	if got := call.Requests[0].Session; got != "parent" {
		t.Errorf("the session is %q", got)
	}
}

func TestPayloadAfterPowerShellsPipes(t *testing.T) {
	for _, marks := range []string{"\ufeff\ufeff", "\ufeff\u00ef\u00bb\u00bf"} {
		if call := read(t, "cursor", append([]byte(marks), Sample("cursor", "ls", "/")...)); call.Err != nil {
			t.Errorf("after %q: %v", marks, call.Err)
		}
	}
	for path, want := range map[string]string{"/c:/Users/me": "c:/Users/me", `C:\me`: `C:\me`, "//host/share": "//host/share"} {
		if got := nativePath(path, "windows"); got != want || nativePath(path, "linux") != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}
