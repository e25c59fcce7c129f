package result_test

import (
	"archive/zip"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/result"
)

// The sample counts three nop instructions 1,000 times, beside a statement that does not compile.
func TestVersion1OpensWhole(t *testing.T) {
	const path = "../testdata/formats/v1/result.gvg"
	run, err := result.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	profile, err := run.Results[0].Profile(callgrind.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if counts, _ := profile.Exclusive("Ir"); len(counts) != 1 || counts[0].Count != 3000 {
		t.Errorf("got %v, want 3,000 instructions in one function", counts)
	}

	// Every field that was stored must come back, except those that only lead to the profiles.
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	index, _ := archive.Open("result.json")
	var stored, opened map[string]any
	text, _ := json.Marshal(run)
	if json.NewDecoder(index).Decode(&stored) != nil || json.Unmarshal(text, &opened) != nil {
		t.Fatal("the index is not JSON")
	}
	delete(stored, "version")
	for _, r := range stored["results"].([]any) {
		delete(r.(map[string]any), "gross_files")
		delete(r.(map[string]any), "baseline_files")
	}
	if diff := cmp.Diff(stored, opened); diff != "" {
		t.Error(diff)
	}
}
