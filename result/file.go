package result

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

// A File is a raw profile. It is read anew on each Open, from disk or from compressed memory,
// so a Result stays small.
type File struct {
	name string
	open func() (io.ReadCloser, error)
}

// NewFile returns a file that holds what write produces.
func NewFile(write func(io.Writer) error) (File, error) {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.BestSpeed)
	if err != nil {
		return File{}, err
	}
	if err := errors.Join(write(w), w.Close()); err != nil {
		return File{}, err
	}
	return File{"callgrind.out", func() (io.ReadCloser, error) {
		return flate.NewReader(bytes.NewReader(packed.Bytes())), nil
	}}, nil
}

// Open returns the file's content.
func (f File) Open() (io.ReadCloser, error) { return f.open() }

// WriteTo copies the file's content to w.
func (f File) WriteTo(w io.Writer) (int64, error) {
	r, err := f.open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	return io.Copy(w, r)
}
