package baseline_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/govgrind/govgrind/baseline"
	"github.com/govgrind/govgrind/result"
)

func profileOf(count int) string { return fmt.Sprintf("events: Ir\nfn=loop\n1 %d\n", count) }

// get returns the cached profile, which is that of count if the cache has none.
func get(t *testing.T, cache *baseline.Cache, key baseline.Key, count int) string {
	files, err := cache.Get(key, func() ([]result.File, error) {
		file, err := result.NewFile(func(w io.Writer) error {
			_, err := io.WriteString(w, profileOf(count))
			return err
		})
		return []result.File{file}, err
	})
	var text strings.Builder
	if err == nil {
		_, err = files[0].WriteTo(&text)
	}
	if err != nil {
		t.Error(err)
	}
	return text.String()
}

func TestEachPartOfTheKeyMatters(t *testing.T) {
	cache := baseline.NewCache(t.TempDir())
	keys := []baseline.Key{
		{Number: 100, Threads: 1, Toolchain: "a"}, {Number: 101, Threads: 1, Toolchain: "a"},
		{Number: 100, Threads: 2, Toolchain: "a"}, {Number: 100, Threads: 1, Toolchain: "b"},
	}
	for _, offered := range []int{0, 50} {
		for i, key := range keys {
			if got := get(t, cache, key, offered+i); got != profileOf(i) {
				t.Errorf("%+v: got %q, want the first recording", key, got)
			}
		}
	}
}

func TestDamageNeverGivesAnotherBaseline(t *testing.T) {
	root, key := t.TempDir(), baseline.Key{Number: 1}
	cache := baseline.NewCache(root)
	get(t, cache, key, 1111)
	entries, _ := filepath.Glob(filepath.Join(root, "*", "*.gvg"))
	whole, err := os.ReadFile(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	recomputed := 0
	for at := 0; at < len(whole); at += 7 {
		damaged := append([]byte(nil), whole...)
		damaged[at] ^= 0x10
		if err := os.WriteFile(entries[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		switch got := get(t, cache, key, 2222); got {
		case profileOf(2222):
			recomputed++
		case profileOf(1111): // the byte did not matter
		default:
			t.Fatalf("damage at byte %d gave %q", at, got)
		}
	}
	if recomputed == 0 {
		t.Error("no damage was noticed")
	}
}

func TestParallelUseAndAnUnwritableFolder(t *testing.T) {
	for _, root := range []string{t.TempDir(), os.DevNull} {
		var users sync.WaitGroup
		for range 8 {
			users.Go(func() {
				if got := get(t, baseline.NewCache(root), baseline.Key{Number: 1}, 5); got != profileOf(5) {
					t.Errorf("in %s: got %q", root, got)
				}
			})
		}
		users.Wait()
	}
}

func ExampleCache_Get() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	record := func() ([]result.File, error) {
		fmt.Println("recording")
		file, err := result.NewFile(func(w io.Writer) error {
			_, err := io.WriteString(w, "events: Ir\nfn=loop\n1 200\n")
			return err
		})
		return []result.File{file}, err
	}
	cache := baseline.NewCache(dir)
	for range 2 {
		files, err := cache.Get(baseline.Key{Number: 100, Threads: 1, Toolchain: "my harness 1.0"}, record)
		fmt.Println(len(files), err)
	}
	// Output:
	// recording
	// 1 <nil>
	// 1 <nil>
}
