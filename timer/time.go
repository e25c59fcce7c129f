package timer

import (
	"context"
	"errors"

	"github.com/govgrind/govgrind/cycles"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

// Time runs the targets natively.
func (t *Timer) Time(context.Context, ...Target) ([]*result.Result, error) {
	return nil, errors.New("timing is not built yet")
}

// timeBriefly gives the cycles that stand beside a count of number iterations.
// Count turns its error into a warning.
func (s *session) timeBriefly(_ context.Context, _ target.Case, _ int64) (*cycles.Timing, error) {
	return nil, errors.New("timing is not built yet")
}
