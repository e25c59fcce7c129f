package good

import (
	"encoding/json"
	"math/rand"
	"sort"
	"strconv"
	"testing"
)

var kept any

func BenchmarkSort(b *testing.B) {
	for range b.N {
		sort.Ints(rand.Perm(100))
	}
}

func BenchmarkMap(b *testing.B) {
	for range b.N {
		m := map[string]int{}
		for i := range 100 {
			m["key"+strconv.Itoa(i)] = i
		}
		for key := range m {
			kept = key
		}
	}
}

func BenchmarkAllocate(b *testing.B) {
	for range b.N {
		kept = new([4096]byte)
	}
}

func BenchmarkJSON(b *testing.B) {
	for range b.N {
		var value map[string]any
		if err := json.Unmarshal([]byte(`{"a": [1, 2.5, "three"], "b": {"c": null}}`), &value); err != nil {
			b.Fatal(err)
		}
		kept, _ = json.Marshal(value)
	}
}

func BenchmarkChannels(b *testing.B) {
	left, right, results := make(chan uint64, 1), make(chan uint64, 1), make(chan uint64)
	for range 4 {
		go func() {
			for {
				select {
				case x := <-left:
					results <- Mix(x, 10)
				case x := <-right:
					results <- x
				}
			}
		}()
	}
	for range b.N {
		left <- 1
		right <- 2
		sink = <-results + <-results
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			Mix(1, 1000)
		}
	})
}
