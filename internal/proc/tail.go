package proc

// tailSize is how much a Tail keeps.
const tailSize = 16 << 10

// A Tail keeps the end of what a process prints, however much that is.
type Tail struct {
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*tailSize {
		t.kept = append(t.kept[:0], t.Bytes()...)
	}
	return len(p), nil
}

// Bytes returns what was kept.
func (t *Tail) Bytes() []byte { return t.kept[max(0, len(t.kept)-tailSize):] }
