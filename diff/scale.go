package diff

import (
	"errors"
	"math"
	"math/big"
)

var errOverflow = errors.New("the counts do not fit in 64 bits: measure both sides with the same number")

// A scaling brings both sides to one number of iterations without rounding.
type scaling struct {
	number  int64
	factors [2]int64
}

// newScaling scales to the least common multiple.
func newScaling(older, newer int64) (scaling, error) {
	older, newer = max(older, 1), max(newer, 1)
	ratio := big.NewRat(newer, older)
	s := scaling{factors: [2]int64{ratio.Num().Int64(), ratio.Denom().Int64()}}
	var err error
	s.number, err = s.apply(oldSide, older)
	return s, err
}

// iterations returns how many iterations a side's own counts cover.
func (s scaling) iterations(side int) int64 { return s.number / s.factors[side] }

// apply scales a count of one side. It keeps a bit spare, so that a difference fits too.
func (s scaling) apply(side int, count int64) (int64, error) {
	if most := math.MaxInt64 / 2 / s.factors[side]; s.factors[side] > 1 && (count > most || count < -most) {
		return 0, errOverflow
	}
	return count * s.factors[side], nil
}
