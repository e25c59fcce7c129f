package export_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/govgrind/govgrind/export"
	"github.com/govgrind/govgrind/result"
)

func TestCallgrindKeepsAddressesAndNetsABaselineByLine(t *testing.T) {
	file := func(body string) []result.File {
		f, err := result.NewFile(func(w io.Writer) error {
			_, err := io.WriteString(w, "positions: instr line\nevents: Ir\nfl=a.c\nfn=f\n"+body)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return []result.File{f}
	}
	r := &result.Result{Number: 1}
	if err := r.SetCounts(file("0x10 1 30\n0x14 2 900\n"), file("0x80 1 10\n")); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if _, err := export.Write(&out, export.Callgrind, []*result.Result{r}, export.Options{}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "\n0x10 1 20\n+4 2 900\n\n") {
		t.Errorf("got:\n%s", &out)
	}
}
