package explain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// change is what one pass did to one function. A side is empty where the function does not exist.
type change struct{ function, before, after string }

// watchChanges returns an observer that tells what each pass did to the selected functions.
func watchChanges(selected func(*ir.Func) bool, tell func(p *pass.Pass, changes []change)) llopt.Observer {
	var texts map[string]string
	var order []string
	bodies := func(m *ir.Module) (funcs []*ir.Func, names []string) {
		for _, f := range m.Funcs {
			if len(f.Blocks) > 0 && selected(f) {
				funcs = append(funcs, f)
				names = append(names, f.Ident()[1:])
			}
		}
		return funcs, names
	}
	return llopt.Observer{
		Before: func(_ *pass.Pass, m *ir.Module) {
			if texts == nil {
				var funcs []*ir.Func
				funcs, order = bodies(m)
				texts = map[string]string{}
				for i, f := range funcs {
					texts[order[i]] = irtext.FuncString(f)
				}
			}
		},
		After: func(p *pass.Pass, m *ir.Module, changed []*ir.Func) {
			stale, next := map[*ir.Func]bool{}, map[string]string{}
			for _, f := range changed {
				stale[f] = true
			}
			var changes []change
			funcs, names := bodies(m)
			for i, name := range names {
				next[name] = texts[name]
				if stale[funcs[i]] {
					next[name] = irtext.FuncString(funcs[i])
				}
				if next[name] != texts[name] {
					changes = append(changes, change{name, texts[name], next[name]})
				}
			}
			for _, name := range order {
				if next[name] == "" {
					changes = append(changes, change{name, texts[name], ""})
				}
			}
			texts, order = next, names
			tell(p, changes)
		},
	}
}

// diffLine is a line of a diff. Its mark is '+', '-', ' ', or '@' for lines left out.
type diffLine struct {
	mark byte
	text string
}

// number matches those of unnamed values and blocks, which one new value shifts for all the rest.
var number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)%\d+|^\d+:.*`) })

// diff compares the two sides, with so many lines of context. Lines that differ only in numbering count as equal.
func (c change) diff(context int) (lines []diffLine) {
	before := slices.Collect(strings.Lines(c.before))
	after := slices.Collect(strings.Lines(c.after))
	masked := number().ReplaceAllString(c.before, "%")
	edits := udiff.Lines(masked, number().ReplaceAllString(c.after, "%"))
	if len(edits) == 0 { // the change is in which values are used
		masked = c.before
		edits = udiff.Lines(c.before, c.after)
	}
	unified, _ := udiff.ToUnifiedDiff("", "", masked, edits, context) // the edits are its own
	shift := 0
	for _, hunk := range unified.Hunks {
		from := max(hunk.FromLine-1, 0)
		if from > 0 {
			lines = append(lines, diffLine{'@', "...\n"})
		}
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				lines = append(lines, diffLine{'-', before[from]})
				from = from + 1
				shift = shift - 1
			case udiff.Insert:
				lines = append(lines, diffLine{'+', after[from+shift]})
				shift = shift + 1
			default:
				lines = append(lines, diffLine{' ', after[from+shift]})
				from = from + 1
			}
		}
	}
	return lines
}
