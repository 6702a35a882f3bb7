package llopt

import (
	"flag"
	"strings"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// Options say what to run and how. The zero value runs the default pipeline.
type Options struct {
	pass.Settings
	// Passes names the passes to run, in order. nil means the default pipeline.
	Passes []string
	// Custom makes passes of your own available by name.
	Custom []*pass.Pass
	// Jobs limits the goroutines. 0 means one for each processor.
	Jobs int
	// VerifyEach verifies the module after every pass.
	VerifyEach bool
}

// Pipeline returns the passes that the options select.
func (o *Options) Pipeline() ([]*pass.Pass, error) {
	if err := o.Platform.Validate(); err != nil {
		return nil, err
	}
	if o.Passes == nil {
		return passes.Named(passes.Default(o.Platform))
	}
	return passes.Named(o.Passes, o.Custom...)
}

// AddFlags defines the command's flags for selecting passes and modes, which then set o.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	flags.Func("passes", "run the passes in this comma-separated `list`, not the default pipeline", func(list string) error {
		o.Passes = append(o.Passes, strings.Split(list, ",")...)
		return nil
	})
	flags.Func("platform", "compile for the Intel GPU of this `name`: skl, tgllp, dg2, mtl, pvc, bmg, lnl or ptl", func(name string) error {
		o.Platform = target.Platform(name)
		return o.Platform.Validate()
	})
	flags.BoolVar(&o.Relaxed, "relaxed", false, "allow the liberties that IGC takes, such as ignoring poison and NaNs")
	flags.BoolVar(&o.WholeProgram, "whole-program", false, "assume that only kernels are called from outside")
	flags.Func("regkey", "set IGC's switches from a `list` such as A=1,B; may repeat", o.Regkeys.Set)
	flags.BoolVar(&o.RemoveRedundantBlockReads, "remove-red-blockreads", false, "let igc-memopt remove redundant block reads")
	flags.BoolVar(&o.SimplifyGEP, "override-enable-simplify-gep", false, "let igc-const-prop simplify adds and getelementptrs")
	flags.BoolVar(&o.VerifyEach, "verify-each", false, "verify the module after every pass")
}
