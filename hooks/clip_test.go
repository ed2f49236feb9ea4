package hooks

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestAClippedReasonHoldsTheWholeRetryOrNoneOfIt(t *testing.T) {
	verdict := "Blocked: " + strings.Repeat("x", 200)
	for length := 1; length < 300; length++ {
		retry := "kill " + strings.Repeat("7", length) + ";"
		reason := frontLoad(verdict+"\nNo part of the command ran. Run instead: "+retry+"\nIt would hit:", model.Decision{ID: "ABCDEFGH"})
		kept := reason[:min(len(reason), 256)]
		whole := strings.Contains(kept, retry+"\n")
		if !whole && (length < 160 || strings.Contains(kept, "kill") || !strings.Contains(kept, "--id ABCDEFGH")) {
			t.Fatalf("the model gets:\n%s", kept)
		}
	}
}
