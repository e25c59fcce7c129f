package bad

import (
	"os"
	"testing"
	"time"
)

func fine(b *testing.B) {
	for range b.N {
	}
}

func BenchmarkFirst(b *testing.B)    { fine(b) }
func BenchmarkFails(b *testing.B)    { b.Fatal("wrong answer") }
func BenchmarkPanics(b *testing.B)   { panic("out of range") }
func BenchmarkSkips(b *testing.B)    { b.Skip("no database") }
func BenchmarkHangs(b *testing.B)    { time.Sleep(time.Hour) }
func BenchmarkDeadlock(b *testing.B) { select {} }
func BenchmarkExits(b *testing.B)    { os.Exit(0) }

func BenchmarkFailsLater(b *testing.B) {
	if b.N > 1 {
		b.Error("too many")
	}
}

func BenchmarkFamily(parent *testing.B) {
	parent.Run("panics", BenchmarkPanics)
	parent.Run("fails", BenchmarkFails)
	parent.Run("blames", func(*testing.B) { parent.Fatal("the parent's fault") })
	parent.Run("fine", fine)
}

func BenchmarkLast(b *testing.B) { fine(b) }
