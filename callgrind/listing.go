package callgrind

import (
	"errors"
	"io"
)

func opensListing(line []byte) bool { return hasAnyPrefix(line, "Events recorded:") }

func readListing(io.Reader, int) (*Profile, error) {
	return nil, errors.New("annotate text cannot be read yet")
}
