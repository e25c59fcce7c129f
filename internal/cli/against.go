package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/govgrind/govgrind/timer"
)

// againstFlags are --against and the flags of diff that are not viewFlags.
type againstFlags struct {
	rev string
}

func (f *againstFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.rev, "against", "", "also measure git revision `REV`, and compare")
}

// check refuses the flags that mean nothing without --against.
func (f *againstFlags) check() error { return nil }

// countAgainst does all the rest of `count --against`: it measures both trees, keeps and prints.
func (a *app) countAgainst(context.Context, *timer.Timer, []timer.Target, againstFlags, viewFlags, outputFlags) error {
	return errors.New("--against is not built yet")
}
