package timer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/timer"
)

// The examples need valgrind, so go test only compiles them; TestExamples runs them.

func ExampleTimer_Count() {
	t := timer.Timer{Number: 1000}
	results, err := t.Count(context.Background(), timer.C{Stmt: `__asm__ volatile("nop; nop; nop")`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Total["Ir"], "instructions")
}

func ExamplePython() {
	const setup = "xs = list(range(100))"
	results, err := new(timer.Timer).Count(context.Background(),
		timer.Python{Stmt: "sorted(xs)", Setup: setup}, timer.Python{Stmt: "sorted(xs, key=abs)", Setup: setup})
	if err != nil {
		log.Fatal(err)
	}
	var counts [2]callgrind.FunctionCounts
	for i, r := range results {
		profile, err := r.Profile(callgrind.Options{})
		if err != nil {
			log.Fatal(err)
		}
		counts[i], _ = profile.Exclusive("Ir")
	}
	added, _ := counts[1].Sub(counts[0])
	fmt.Println("a key costs more:", added.Sum() > 0)
	for _, f := range added.Top(3) {
		fmt.Println(f.Count, f.Name)
	}
}
