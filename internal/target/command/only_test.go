package command

import "testing"

func TestGlobMatchesWhatToolchainsAddToAName(t *testing.T) {
	for name, want := range map[string]bool{
		"work": true, "work(int)": true, "work[abi:cxx11](int)": true, "work@@LIB_1.2": true, "work.constprop.0": true,
		"work::h0123456789abcdef": true, "__work_avx2": true,
		"worker": false, "homework": false, "work.partner": false, "__work_around": false, "work::inner": false,
	} {
		if got := compileGlob("wo?k").MatchString(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
