// Package loopopt holds the loop passes of -O2.
package loopopt

import (
	"slices"

	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/pass"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{rotatePass, licmPass, indVarsPass, deletionPass, unrollPass}
}

// tallestNest is how many levels a loop may have inside it and still be
// worked on. Each level is walked again for the next.
const tallestNest = 16

// innerFirst lists the loops of f, each after those inside it.
func innerFirst(f *edit.Func) (list []*loops.Loop) {
	if f.Entry().Next() == nil {
		return nil
	}
	all := loops.Of(f).All
	if len(all) == 0 {
		return nil
	}
	heights := make(map[*loops.Loop]int, len(all))
	for _, l := range slices.Backward(all) {
		heights[l.Parent] = max(heights[l.Parent], heights[l]+1)
		if heights[l] < tallestNest {
			list = append(list, l)
		}
	}
	return list
}

// latchOf returns the source of the only back edge, or nil.
func latchOf(l *loops.Loop) (latch *edit.Block) {
	for _, pred := range l.Header.Preds() {
		if l.Contains(pred) {
			if latch != nil {
				return nil
			}
			latch = pred
		}
	}
	return latch
}

func isExiting(l *loops.Loop, b *edit.Block) bool { return slices.ContainsFunc(b.Succs(), l.Excludes) }

// around returns the closest loop round l that contains a block, or nil.
func around(l *loops.Loop, b *edit.Block) *loops.Loop {
	for l != nil && l.Excludes(b) {
		l = l.Parent
	}
	return l
}

// hint returns the values that follow a name in the !llvm.loop of a loop, and whether it is there.
func hint(l *loops.Loop, name string) ([]metadata.Field, bool) {
	for _, pred := range l.Header.Preds() {
		if l.Excludes(pred) || !l.OwnsHints(pred) {
			continue
		}
		for _, item := range irx.Items(pred.Terminator().Attachment(flow.LoopHints)) {
			if tag, values := irx.Tagged(item); tag == name {
				return values, true
			}
		}
	}
	return nil, false
}

func hasHint(l *loops.Loop, name string) bool {
	_, ok := hint(l, name)
	return ok
}

// mustProgress reports whether it would be undefined for the loop to go on forever without a side effect.
func mustProgress(l *loops.Loop) bool {
	return hasHint(l, "llvm.loop.mustprogress") || l.Header.Func().HasAttr("mustprogress")
}

// isUsedOutside reports whether anything beyond a loop needs a value.
func isUsedOutside(l *loops.Loop, i *edit.Inst) bool {
	for use := range i.Uses() {
		if l.Excludes(use.User().Block()) {
			return true
		}
	}
	return false
}
