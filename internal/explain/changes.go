package explain

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/irdiff"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// change is what one pass did to one function. A side is empty where the function does not exist.
type change struct{ function, before, after string }

// diff compares the two sides, with so many lines of context. Each line starts with '+', '-' or a space,
// or is a lone '@' for lines left out. Unnamed values keep their numbers from before.
func (c change) diff(context int) string {
	edits := udiff.Lines(c.before, irdiff.Renumber(c.before, c.after))
	unified, _ := udiff.ToUnifiedDiff("", "", c.before, edits, context) // the edits are its own
	var text strings.Builder
	for _, hunk := range unified.Hunks {
		if hunk.FromLine > 1 {
			text.WriteString("@\n")
		}
		for _, line := range hunk.Lines {
			text.WriteByte([...]byte{udiff.Delete: '-', udiff.Insert: '+', udiff.Equal: ' '}[line.Kind])
			text.WriteString(line.Content)
		}
	}
	return text.String()
}

// watcher remembers the text of each selected function from one pass to the next.
type watcher struct {
	selects func(*ir.Func) bool
	texts   map[string]string
	order   []string
}

// watchChanges returns an observer that tells what each pass did to the selected functions.
func watchChanges(selects func(*ir.Func) bool, tell func(p *pass.Pass, changes []change)) llopt.Observer {
	w := &watcher{selects: selects}
	return llopt.Observer{
		Before: func(_ *pass.Pass, m *ir.Module) {
			if w.texts == nil {
				w.update(m, m.Funcs)
			}
		},
		After: func(p *pass.Pass, m *ir.Module, changed []*ir.Func) { tell(p, w.update(m, changed)) },
	}
}

// update prints the functions that have changed or are new, and returns how the texts now differ.
func (w *watcher) update(m *ir.Module, changed []*ir.Func) (changes []change) {
	stale := map[*ir.Func]bool{}
	for _, f := range changed {
		stale[f] = true
	}
	texts := make(map[string]string, len(w.texts))
	var names []string
	for _, f := range m.Funcs {
		if len(f.Blocks) == 0 || !w.selects(f) {
			continue
		}
		name := f.Ident()[1:]
		before := w.texts[name]
		after := before
		if stale[f] || before == "" {
			after = irtext.FuncString(f)
		}
		if after != before {
			changes = append(changes, change{name, before, after})
		}
		texts[name] = after
		names = append(names, name)
	}
	for _, name := range w.order {
		if texts[name] == "" {
			changes = append(changes, change{name, w.texts[name], ""})
		}
	}
	w.texts = texts
	w.order = names
	return changes
}
