#include "textflag.h"

// func readCounter() int64
// With a barrier on each side, one function serves for both ends of a region.
TEXT ·readCounter(SB), NOSPLIT, $0-8
	ISB  $15
	MRS  CNTVCT_EL0, R0
	ISB  $15
	MOVD R0, ret+0(FP)
	RET
