package result

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// A Delta is a numeric error that a check reported. JSON has no number for NaN and the
// infinities, so there they are the strings "NaN", "+Inf" and "-Inf".
type Delta float64

// MarshalJSON implements json.Marshaler.
func (d Delta) MarshalJSON() ([]byte, error) {
	if f := float64(d); math.IsNaN(f) || math.IsInf(f, 0) {
		return json.Marshal(strconv.FormatFloat(f, 'g', -1, 64))
	}
	return json.Marshal(float64(d))
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *Delta) UnmarshalJSON(data []byte) error {
	f, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	*d = Delta(f)
	return err
}
