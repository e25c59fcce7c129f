//go:build special

package tagged_test

import "testing"

var word string

func BenchmarkTagged(b *testing.B) {
	if word != "linked in" {
		b.Fatalf("word is %q", word)
	}
}
