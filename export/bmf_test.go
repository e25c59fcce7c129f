package export

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLongBMFNamesFitAndStayDistinct(t *testing.T) {
	long := strings.Repeat("語", 1000)
	a, b := bmfName(long+"a"), bmfName(long+"b")
	if a == b || len(a) > 1024 || !utf8.ValidString(a) || !strings.HasPrefix(a, long[:900]) {
		t.Errorf("got %q and %q", a, b)
	}
	if fits := strings.Repeat("x", 1024); bmfName(fits) != fits {
		t.Error("a name that fits was changed")
	}
}
