package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// Dumps says what IR to print between passes.
type Dumps struct {
	// Before and After name passes.
	Before, After       []string
	BeforeAll, AfterAll bool
	// Funcs, if not empty, names the only functions to print.
	Funcs []string
	// Changed prints the functions that each pass changed, and Diff does so as differences.
	Changed, Diff bool
	Colour        bool
}

// Observers returns those that print the dumps to w.
func (d *Dumps) Observers(w io.Writer) (observers []llopt.Observer) {
	if d.BeforeAll || d.AfterAll || d.Before != nil || d.After != nil {
		observers = append(observers, llopt.Observer{
			Before: func(p *pass.Pass, m *ir.Module) { d.dump(w, "Before", d.BeforeAll || names(d.Before, p), p, m) },
			After: func(p *pass.Pass, m *ir.Module, _ []*ir.Func) {
				d.dump(w, "After", d.AfterAll || names(d.After, p), p, m)
			},
		})
	}
	if d.Changed {
		observers = append(observers, watchChanges(d.selects, func(p *pass.Pass, changes []change) {
			for _, c := range changes {
				d.showChange(w, p, c)
			}
		}))
	}
	return observers
}

func names(list []string, p *pass.Pass) bool {
	return slices.ContainsFunc(list, func(name string) bool {
		return name == p.Name || slices.Contains(p.Aliases, name)
	})
}

func (d *Dumps) selects(f *ir.Func) bool {
	return d.Funcs == nil || slices.Contains(d.Funcs, f.GlobalName)
}

func (d *Dumps) dump(w io.Writer, when string, wanted bool, p *pass.Pass, m *ir.Module) {
	switch {
	case !wanted:
	case p.Module != nil && d.Funcs == nil:
		fmt.Fprintf(w, "; *** IR Dump %s %s on [module] ***\n%s", when, p.Name, irtext.String(m))
	default:
		for _, f := range m.Funcs {
			if len(f.Blocks) > 0 && d.selects(f) {
				fmt.Fprintf(w, "; *** IR Dump %s %s on %s ***\n%s", when, p.Name, f.Ident()[1:], irtext.FuncString(f))
			}
		}
	}
}

func (d *Dumps) showChange(w io.Writer, p *pass.Pass, c change) {
	if c.after == "" {
		fmt.Fprintf(w, "*** IR Deleted After %s on %s ***\n", p.Name, c.function)
		return
	}
	text := c.after
	if d.Diff {
		text = c.diff(len(c.before))
	}
	if d.Diff && d.Colour {
		text = colour(text)
	}
	fmt.Fprintf(w, "*** IR Dump After %s on %s ***\n%s", p.Name, c.function, text)
}

func colour(diff string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		if code := map[byte]int{'-': 31, '+': 32}[line[0]]; code != 0 {
			line = fmt.Sprintf("\x1b[%dm%s\x1b[0m\n", code, strings.TrimSuffix(line, "\n"))
		}
		text.WriteString(line)
	}
	return text.String()
}
