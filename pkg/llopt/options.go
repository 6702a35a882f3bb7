package llopt

import (
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// Options say what to run and how. The zero value runs the default pipeline.
type Options struct {
	pass.Settings
	// Target says what the module is compiled for, where the module does not or is to be overruled.
	Target target.Overrides
	// Passes names the passes to run, in order, or holds lists of them as -passes does.
	// nil means the pipeline of the Level, and at level 0 the light one for use after opt.
	Passes []string
	// Custom makes passes of your own available by name.
	Custom []*pass.Pass
	// Jobs limits the goroutines. 0 means one for each processor.
	Jobs int
	// VerifyEach verifies the module after every pass.
	VerifyEach bool
	// Check runs each changed function before and after every pass, and compares; see package check.
	Check bool
	// CheckProgress, if not nil, is told from any goroutine how far the check of a pass has got.
	CheckProgress func(pass string, done, total int)
	// UseLLIRParser reads text with llir's own parser, which knows the syntax of LLVM 14.
	UseLLIRParser bool
	// OpaquePointers reads the typed pointers of a text as opaque ones.
	OpaquePointers bool

	// Remarks and MissedRemarks select, by name, the passes whose remarks the result holds.
	Remarks, MissedRemarks *regexp.Regexp
	// Census has the result count instructions and accesses, before and after.
	Census bool
	// BisectLimit, if not nil, is the number of rewrites after which no more are made.
	BisectLimit *int
	// Bisected, if not nil, is told of each rewrite that is made under a BisectLimit, counting from 1.
	Bisected func(n int, rewrite pass.Remark)
	// Observers watch each pass.
	Observers []Observer
}

// Observer is shown the module around each pass, and must not change it. Either function may be nil.
type Observer struct {
	Before func(p *pass.Pass, m *ir.Module)
	// After is also given the functions that are new or differ.
	After func(p *pass.Pass, m *ir.Module, changed []*ir.Func)
}

// Pipeline returns the passes that the options select.
func (o *Options) Pipeline() ([]*pass.Pass, error) {
	if err := o.Platform.Validate(); err != nil {
		return nil, err
	}
	if o.OpaquePointers && o.UseLLIRParser {
		return nil, errors.New("llir's parser has no opaque pointers")
	}
	if err := o.Target.Validate(); err != nil {
		return nil, err
	}
	if o.Level < 0 || o.Level > 3 {
		return nil, errors.Errorf("the level is %d, and must be from 0 to 3", o.Level)
	}
	if o.Passes == nil && o.Level > 0 {
		return passes.Named(passes.Optimizing(o.Platform))
	}
	if o.Passes == nil {
		return passes.Named(passes.Default(o.Platform))
	}
	if len(o.Passes) == 0 {
		return nil, nil
	}
	names, err := passes.Expand(strings.Join(o.Passes, ","), o.Platform)
	if err != nil {
		return nil, err
	}
	return passes.Named(names, o.Custom...)
}

// AddFlags defines the command's flags for selecting passes and modes, which then set o.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	for n, usage := range []string{
		"optimize, and grow the code little", "optimize in place of opt -O2", "inline and unroll more than -O2",
	} {
		flags.BoolFunc(fmt.Sprint("O", n+1), usage, func(text string) error {
			isOn, err := strconv.ParseBool(text)
			if isOn {
				o.Level = n + 1
			}
			return err
		})
	}
	flags.Func("passes", "run the passes in this comma-separated `list`, not the default pipeline",
		func(list string) error {
			o.Passes = append(o.Passes, strings.Split(list, ",")...)
			return nil
		})
	flags.Func("platform", "compile for the Intel GPU of this `name`: skl, tgllp, dg2, mtl, pvc, bmg, lnl or ptl",
		func(name string) error {
			o.Platform = target.Platform(name)
			return o.Platform.Validate()
		})
	flags.StringVar(&o.Target.Triple, "mtriple", "", "compile for this target `triple`, not the module's")
	flags.StringVar(&o.Target.CPU, "mcpu", "", "compile functions that name no processor for the one of this `name`")
	flags.StringVar(&o.Target.Features, "mattr", "", "add a `list` of target features, such as +a,-b, to each function")
	flags.StringVar(&o.Target.DataLayout, "data-layout", "", "use this data `layout`, not the module's")
	flags.BoolVar(&o.Relaxed, "relaxed", false, "allow the liberties that IGC takes, such as ignoring poison and NaNs")
	flags.BoolVar(&o.WholeProgram, "whole-program", false, "assume that only kernels are called from outside")
	flags.Func("regkey", "set IGC's switches from a `list` such as A=1,B; may repeat", o.Regkeys.Set)
	flags.BoolVar(&o.RemoveRedundantBlockReads, "remove-red-blockreads", false,
		"let igc-memopt remove redundant block reads")
	flags.BoolVar(&o.AllowVector8LoadStore, "allow-vector8-load-store", false, "let igc-memopt merge up to eight words")
	flags.BoolVar(&o.SimplifyGEP, "override-enable-simplify-gep", false, "let igc-const-prop simplify adds "+
		"and getelementptrs")
	flags.BoolVar(&o.VerifyEach, "verify-each", false, "verify the module after every pass")
	flags.BoolVar(&o.Check, "check", o.Check, "run each changed function before and after every pass, and compare")
	flags.BoolVar(&o.OpaquePointers, "opaque-pointers", false, "read typed pointers as opaque ones")
	flags.Func("parser", "read with this `parser`: irtext, or llir for llir's own", func(name string) error {
		o.UseLLIRParser = name == "llir"
		if name != "llir" && name != "irtext" {
			return errors.New("the parsers are irtext and llir")
		}
		return nil
	})
}

// targetOf writes the overrides into m, and returns its target.
func (o *Options) targetOf(m *ir.Module) (*target.Target, error) {
	o.Target.Apply(m)
	t, err := target.Of(m, o.Platform)
	var misfit *target.PlatformError
	if errors.As(err, &misfit) {
		return nil, &UsageError{misfit}
	}
	return t, err
}
