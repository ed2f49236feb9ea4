package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// noLedgerHook is a guardhook that writes no ledger. The product has no such switch.
const noLedgerHook = "guardhook-no-ledger"

// writeNoLedgerOverlay returns a file for `go build -overlay` that puts the mark for `doctor` in the ledger's place.
func writeNoLedgerOverlay(dir string) (string, error) {
	const call, mark = "f.noteSession = in.sessionNoter(f)", "in.markFired(request)"
	packageDir, err := exec.Command("go", "list", "-f", "{{.Dir}}", module+"internal/app/inspect").Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	original := filepath.Join(strings.TrimSpace(string(packageDir)), "inspect.go")
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if !strings.Contains(string(source), call) {
		return "", fmt.Errorf("%s no longer has %s", original, call)
	}
	changed := filepath.Join(dir, "inspect.go")
	overlay := filepath.Join(dir, "overlay.json")
	mapping, _ := json.Marshal(map[string]any{"Replace": map[string]string{original: changed}})
	return overlay, errors.Join(
		os.WriteFile(changed, []byte(strings.Replace(string(source), call, mark, 1)), 0o600),
		os.WriteFile(overlay, mapping, 0o600),
	)
}
