// Package loop transforms loops.
package loop

import (
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		canonicalizePass, versionPass, hoistConstantPass, splitWidePhisPass, allocaUpperBoundPass, disableLICMPass,
	}
}

// eachLoop makes a pass's Func from what it does to one loop. Inner loops come
// first. A function that lacks one of the opcodes is not analysed at all.
func eachLoop(transform func(*pass.Context, *loops.Loop), needed ...op.Code) func(*pass.Context, *edit.Func) {
	return func(c *pass.Context, f *edit.Func) {
		for _, code := range needed {
			if !f.MayHave(code) {
				return
			}
		}
		all := loops.Of(f).All
		for n := range all {
			transform(c, all[len(all)-1-n])
		}
	}
}

// repeatCondition returns the condition on which a loop of one block goes round again, or nil.
func repeatCondition(l *loops.Loop) edit.Value {
	branch := l.Header.Terminator()
	if branch.Op() != op.CondBr || branch.Targets()[0] != l.Header || l.Contains(branch.Targets()[1]) {
		return nil
	}
	return branch.Operand(0)
}

// headerPhi returns v if it is a phi of the loop's header, and otherwise nil.
func headerPhi(l *loops.Loop, v edit.Value) *edit.Inst {
	if phi := edit.As(v, op.Phi); phi != nil && phi.Block() == l.Header {
		return phi
	}
	return nil
}

// firstFrom returns the first instruction that satisfies is, from i to the end of its block, or nil.
func firstFrom(i *edit.Inst, is func(*edit.Inst) bool) *edit.Inst {
	for i != nil && !is(i) {
		i = i.Next()
	}
	return i
}

func isPinned(i *edit.Inst) bool { return !i.Op().IsTerminator() && !i.IsCopyable() }

func mayNotReturn(i *edit.Inst) bool { return i.Effects().Any(known.Leaves) }
