package cycles_test

import (
	"fmt"
	"log"
	"time"

	"github.com/govgrind/govgrind/cycles"
)

func ExampleSummarize() {
	timing := cycles.Summarize(cycles.TSC, []float64{41, 43, 42, 42, 97})
	fmt.Println(timing.Median, timing.Unit)
	fmt.Println("mean", timing.Mean, "and without", timing.Outliers, "outlier", timing.FilteredMean)
	// Output:
	// 42 cycles
	// mean 53 and without 1 outlier 42
}

func ExampleCalibrate() {
	counter, err := cycles.Calibrate()
	if err != nil {
		log.Fatal(err)
	}
	now, err := cycles.TSC.Open()
	if err != nil {
		log.Fatal(err)
	}
	start := now()
	time.Sleep(10 * time.Millisecond)
	seconds := float64(now()-start) / counter.Hz
	fmt.Println(seconds > 0.009)
	// Output: true
}
