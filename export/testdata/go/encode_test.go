package encode

import (
	"encoding/json"
	"testing"
)

func BenchmarkEncode(b *testing.B) {
	value := map[string]any{"list": []any{1, "two", map[string]any{"three": 3.5}}, "text": "<b>"}
	for b.Loop() {
		if _, err := json.Marshal(value); err != nil {
			b.Fatal(err)
		}
	}
}
