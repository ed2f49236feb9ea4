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

// writeNoLedgerOverlay returns a file for `go build -overlay` that takes the ledger's one call out.
func writeNoLedgerOverlay(dir string) (string, error) {
	const call = "f.noteSession(d.Denied())"
	packageDir, err := exec.Command("go", "list", "-f", "{{.Dir}}", module+"internal/app/inspect").Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	original := filepath.Join(strings.TrimSpace(string(packageDir)), "findings.go")
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if !strings.Contains(string(source), call) {
		return "", fmt.Errorf("%s no longer has %s", original, call)
	}
	changed := filepath.Join(dir, "findings.go")
	overlay := filepath.Join(dir, "overlay.json")
	mapping, _ := json.Marshal(map[string]any{"Replace": map[string]string{original: changed}})
	return overlay, errors.Join(
		os.WriteFile(changed, []byte(strings.Replace(string(source), call, "", 1)), 0o600),
		os.WriteFile(overlay, mapping, 0o600),
	)
}
