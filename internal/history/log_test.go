package history_test

import (
	"strings"
	"testing"

	"github.com/govgrind/govgrind/internal/history"
	"github.com/govgrind/govgrind/result"
)

func TestTheLogTellsSkippedCasesFromFailedOnes(t *testing.T) {
	run := &result.Run{Results: []*result.Result{{}, {Error: "no"}, {Error: "skipped", Skipped: true}, {Error: "skipped", Skipped: true}}}
	var text strings.Builder
	err := history.WriteLog(&text, []history.Entry{{Ref: "@1", Run: run}}, 0, nil)
	if err != nil || !strings.Contains(text.String(), "4 cases, 1 failed, 2 skipped\n") {
		t.Errorf("got %q, %v", &text, err)
	}
}
