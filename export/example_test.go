package export_test

import (
	"log"
	"os"
	"strings"

	"github.com/govgrind/govgrind/export"
	"github.com/govgrind/govgrind/result"
)

func ExampleWrite() {
	const profile = `events: Ir
fn=main
1 10
cfn=parse
calls=1 5
2 90
fn=parse
5 90
`
	run, err := result.Read(strings.NewReader(profile), "callgrind.out")
	if err != nil {
		log.Fatal(err)
	}
	warnings, err := export.Write(os.Stdout, export.Folded, run.Results, export.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range warnings {
		log.Print(warning)
	}
	// Output:
	// main 10
	// main;parse 90
}
