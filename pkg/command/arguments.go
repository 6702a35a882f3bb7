package command

import (
	"flag"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/spelling"
	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/target"
)

// readArguments sets the flags and collects the inputs. Unlike package flag, and like opt, it goes on past a file.
func (c *command) readArguments(args []string) error {
	for at := 0; at < len(args); at++ {
		arg := args[at]
		if arg == "--" {
			c.inputs = append(c.inputs, args[at+1:]...)
			break
		}
		if arg == standardStream || !strings.HasPrefix(arg, "-") {
			c.inputs = append(c.inputs, arg)
			continue
		}
		name, value, hasValue := strings.Cut(c.respell(strings.TrimPrefix(arg[1:], "-")), "=")
		f := c.flags.Lookup(name)
		switch {
		case f == nil && slices.Contains(idleFlags, name):
			continue
		case name == "h" || name == "help":
			return flag.ErrHelp
		case f == nil:
			return errors.Errorf("unknown flag -%s%s", name, spelling.Suggest("-"+name, c.spellings()))
		case hasValue:
		case isSwitch(f):
			value = "true"
		case at+1 == len(args):
			return errors.Errorf("the flag -%s needs a value", name)
		default:
			at++
			value = args[at]
		}
		if err := f.Value.Set(value); err != nil {
			return errors.Errorf("invalid value %q for flag -%s: %v", value, name, err)
		}
		if c.shapesResult[name] {
			c.replay = append(c.replay, "-"+name+"="+value)
		}
	}
	return nil
}

func isSwitch(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}

// idleFlags are those of opt and igc_opt that ask for what llopt does anyway. They are accepted and ignored.
var idleFlags = []string{
	"f", "disable-verify", "enable-new-pm", "typed-pointers",
	"basic-aa", "tbaa", "scoped-noalias-aa", "igc-aa-wrapper", "igc-address-space-alias-analysis",
	"igc-serialize-metadata",
}

// respell turns the short forms of opt and igc_opt, such as p=dce, dce, j1 and platformdg2, into llopt's own flags.
func (c *command) respell(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	switch {
	case c.flags.Lookup(name) != nil:
		return arg
	case arg == "O0":
		return "passes=default<O0>"
	case name == "p":
		return "passes" + arg[len(name):]
	case slices.Contains(passes.Names(c.options.Custom...), arg):
		return "passes=" + arg
	case len(arg) > 1 && strings.TrimRight(arg, "0123456789") == "j":
		return "j=" + arg[1:]
	}
	for _, platform := range target.Platforms() {
		if strings.EqualFold(arg, "platform"+string(platform)) {
			return "platform=" + string(platform)
		}
	}
	return arg
}

// spellings lists every flag, with its dash.
func (c *command) spellings() []string {
	var names []string
	c.flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	for _, platform := range target.Platforms() {
		names = append(names, "platform"+string(platform))
	}
	names = slices.Concat(names, passes.Names(c.options.Custom...), idleFlags)
	for i, name := range names {
		names[i] = "-" + name
	}
	return names
}
