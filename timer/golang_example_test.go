//go:build linux && amd64

package timer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/govgrind/govgrind/timer"
)

func ExampleGo() {
	t := timer.Timer{Number: 10}
	results, err := t.Count(context.Background(), timer.Go{Package: "sort", Bench: "^BenchmarkSortInt1K$"})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Package, r.Name, "× 10:", r.Total["Ir"], "instructions")
	}
}
