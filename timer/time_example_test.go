//go:build linux

package timer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/timer"
)

func ExampleTimer_Time() {
	t := timer.Timer{Timing: timer.TimeOptions{Clock: cycles.Wall, Runs: 3}}
	results, err := t.Time(context.Background(), timer.Command{Args: []string{"sleep", "0.01"}})
	if err != nil {
		log.Fatal(err)
	}
	timing := results[0].Time
	fmt.Println(len(timing.Samples), "runs in", timing.Unit)
	fmt.Println("at least 10 ms:", timing.Min >= 10e6)
	// Output:
	// 3 runs in ns
	// at least 10 ms: true
}
