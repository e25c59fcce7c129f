package diff_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/govgrind/govgrind/callgrind"
	"github.com/govgrind/govgrind/diff"
	"github.com/govgrind/govgrind/result"
)

const (
	before = "events: Ir\nob=/old/app\nfl=/old/parse.c\nfn=parse.isra.0\n1 900\nfn=main\n1 100\n"
	after  = "events: Ir\nob=/new/app\nfl=/new/parse.c\nfn=parse\n1 950\nfn=main\n1 100\n"
)

func ExampleCompare() {
	older, err := result.Read(strings.NewReader(before), "before") // result.Open reads a file
	if err != nil {
		log.Fatal(err)
	}
	newer, err := result.Read(strings.NewReader(after), "after")
	if err != nil {
		log.Fatal(err)
	}
	limit, err := diff.ParseLimit("2%")
	if err != nil {
		log.Fatal(err)
	}
	comparisons, err := diff.Compare(older.Results, newer.Results, diff.Options{
		Limits: func(*result.Result) []diff.Limit { return []diff.Limit{limit} },
	})
	if err != nil {
		log.Fatal(err)
	}
	c := comparisons[0]
	if c.Error != "" {
		log.Fatal(c.Error)
	}
	fmt.Println(*c.Old, "→", *c.New, "exceeded:", c.Exceeded)
	for _, row := range c.Functions {
		fmt.Printf("%+d %s\n", row.Delta, row.Name)
	}
	// Output:
	// 1000 → 1050 exceeded: true
	// +50 parse
}

func ExampleMatch() {
	older, err := callgrind.Read(strings.NewReader(before), "before", callgrind.Options{})
	if err != nil {
		log.Fatal(err)
	}
	newer, err := callgrind.Read(strings.NewReader(after), "after", callgrind.Options{})
	if err != nil {
		log.Fatal(err)
	}
	older, newer = diff.Match(older, newer)
	change, err := newer.Sub(older)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range change.Rows {
		fmt.Println(row.Name, row.File, row.Exclusive[0])
	}
	// Output: parse /new/parse.c 50
}
