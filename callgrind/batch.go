package callgrind

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A profile is read in two stages, each on a core of its own: a scanner turns text into records,
// and a builder turns records into a graph. Batches carry the records, and go round between them.

const (
	firstBatch = 16 << 10 // most dumps are small
	fullBatch  = 128 << 10
	batches    = 4
)

// A batch holds whole lines of a profile, and the records that they became.
type batch struct {
	text    []byte
	records []record
	costs   []int64
	// addresses holds, if they are kept, the address and the call target of each cost in turn.
	addresses [][2]uint64
}

type recordKind uint8

const (
	selfCost recordKind = iota
	callCost
	headerLine
	objectName
	fileName
	inlinedName
	functionName
	calleeObject
	calleeFile
	calleeName
	otherFile     // only defines an id
	otherFunction // likewise
)

// A record is one line that matters, or the sum of several cost lines.
type record struct {
	kind recordKind
	// from and to locate a name or header in the batch's text, or a cost in its costs.
	from, to int32
	// source is a cost's line in the source file.
	source int32
	// number is a name's id, or noID, or the count of a call.
	number int64
	line   int
}

const noID = -1

func readProfile(r io.Reader, skipped int, opts Options) (*Profile, error) {
	opts.Lines = opts.Lines || opts.Addresses
	full, empty := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- new(batch)
	}
	graph := newBuilder(opts)
	var buildErr error
	go func() {
		defer close(empty)
		for b := range full {
			if buildErr = graph.add(b); buildErr != nil {
				return
			}
			empty <- b
		}
	}()
	scanErr := newScanner(skipped, opts).run(&lineReader{r: r, size: firstBatch}, empty, full)
	close(full)
	for range empty { //nolint:revive // waits for the builder
	}
	if buildErr != nil { // the builder is behind, so its fault comes first in the file
		return nil, buildErr
	} else if scanErr != nil {
		return nil, scanErr
	}
	return graph.finish()
}

// A lineReader cuts its input into pieces that end in a newline.
type lineReader struct {
	r    io.Reader
	size int
	rest []byte
}

// next returns the next piece, in buf if it fits. The last piece comes with io.EOF.
func (l *lineReader) next(buf []byte) ([]byte, error) {
	buf = append(slices.Grow(buf[:0], l.size), l.rest...)
	l.size = min(2*l.size, fullBatch)
	for searched := len(buf); ; searched = len(buf) {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, len(buf))
		}
		n, err := l.r.Read(buf[len(buf):min(cap(buf), len(buf)+fullBatch)])
		buf = buf[:len(buf)+n]
		first := bytes.IndexByte(buf[searched:], '\n')
		switch {
		case first < 0 && len(buf) > maxLine || searched+first > maxLine:
			return nil, errLongLine
		case errors.Is(err, io.EOF):
			if len(buf) > 0 && buf[len(buf)-1] != '\n' {
				buf = append(buf, '\n')
			}
			return buf, io.EOF
		case err != nil:
			return nil, err
		case first >= 0:
			end := bytes.LastIndexByte(buf, '\n') + 1
			l.rest = append(l.rest[:0], buf[end:]...)
			return buf[:end], nil
		}
	}
}
