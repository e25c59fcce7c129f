package callgrind_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
)

func ExampleRead() {
	const text = `events: Ir
fn=main
3 10
cfn=fib
calls=1 7
4 90
fn=fib
7 20
cfn=fib'2
calls=2 7
8 70
fn=fib'2
7 70
`
	profile, err := callgrind.Read(strings.NewReader(text), "callgrind.out", callgrind.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range profile.Rows {
		fmt.Println(row.Name, row.Calls, row.Exclusive, row.Inclusive)
	}
	// Output:
	// main 0 [10] [100]
	// fib 3 [90] [90]
}

// Two builds in different folders cancel out once their names are standardized.
func ExampleFunctionCounts_Sub() {
	counts := func(text string) callgrind.FunctionCounts {
		profile, err := callgrind.Read(strings.NewReader(text), "callgrind.out", callgrind.Options{})
		if err != nil {
			log.Fatal(err)
		}
		exclusive, err := profile.Exclusive("Ir")
		if err != nil {
			log.Fatal(err)
		}
		return exclusive.Standardize()
	}
	before := counts("events: Ir\nfl=/old/a.c\nfn=parse\n1 500\nfn=emit.isra.0\n9 300\n")
	after := counts("events: Ir\nfl=/new/a.c\nfn=parse\n1 540\nfn=emit\n9 300\n")
	delta, err := after.Sub(before)
	if err != nil {
		log.Fatal(err)
	}
	for _, count := range delta {
		fmt.Println(count.Name, count.File, count.Count)
	}
	// Output: parse a.c 40
}

func ExampleFunctionCounts_Denoise() {
	counts := callgrind.FunctionCounts{
		{Function: callgrind.Function{Name: "list_sort_impl"}, Count: 900},
		{Function: callgrind.Function{Name: "_Py_dict_lookup"}, Count: 100},
	}
	kept, dropped := counts.Denoise()
	fmt.Println(kept.Sum(), "kept,", dropped.Sum(), "dropped")
	// Output: 900 kept, 100 dropped
}
