package combine

import (
	"slices"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var partRules = []*pass.Rule{extractAtSource, overwrittenPart, mergeShuffles, extractFromPhi}

var extractAtSource = &pass.Rule{
	Name: "extract-at-source",
	Identity: "extractelement (shuffle x, y), C => extractelement x, D; extractvalue (insertvalue " +
		"x, y, C), D => extractvalue x, D",
	When: "The part comes from further back.",
	On:   []op.Code{op.ExtractElement, op.ExtractValue},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if i.Op() == op.ExtractValue {
			return memberAtSource(i)
		}
		lane, ok := irx.IndexOf(i.Operand(1), irx.Lanes(i.Operand(0).Type()))
		if !ok {
			return nil
		}
		_, source, position := simplify.Lane(i.Operand(0), lane)
		if source == i.Operand(0) {
			return nil
		}
		return edit.Before(i).ExtractElement(source, irx.I32(position))
	},
}

// memberAtSource takes one step back from an extractvalue, or returns nil.
func memberAtSource(i *edit.Inst) edit.Value {
	source := edit.As(i.Operand(0), op.InsertValue, op.ExtractValue)
	if source == nil || !i.Block().IsReachable() {
		return nil
	}
	path, known := i.Indices(), source.Indices()
	shared := min(len(path), len(known))
	switch {
	case source.Op() == op.ExtractValue:
		return edit.Before(i).ExtractValue(source.Operand(0), slices.Concat(known, path)...)
	case !slices.Equal(path[:shared], known[:shared]):
		i.SetOperand(0, source.Operand(0))
		return i
	case len(known) < len(path):
		return edit.Before(i).ExtractValue(source.Operand(1), path[shared:]...)
	}
	return nil
}

var overwrittenPart = &pass.Rule{
	Name:     "overwritten-part",
	Identity: "insert (insert x, y, C), z, C => insert x, z, C",
	When:     "Nothing else uses the insertions in between.",
	On:       []op.Code{op.InsertElement, op.InsertValue},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		const longestChain = 16
		user := i
		for range longestChain {
			earlier := sole(user.Operand(0), i.Op())
			if earlier == nil {
				break
			}
			isSamePart := i.Op() == op.InsertElement && irx.Same(earlier.Operand(2), i.Operand(2))
			if isSamePart || i.Op() == op.InsertValue && slices.Equal(earlier.Indices(), i.Indices()) {
				user.SetOperand(0, earlier.Operand(0))
				edit.EraseIfDead(earlier)
				return i
			}
			user = earlier
		}
		return nil
	},
}

var mergeShuffles = &pass.Rule{
	Name:     "merge-shuffles",
	Identity: "shuffle (shuffle x) => shuffle x",
	When:     "All lanes come from one vector, and the target is a GPU, where any mask is free.",
	On:       []op.Code{op.ShuffleVector},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		mask, ok := i.Mask()
		const mostLanes = 64
		if !ok || len(mask) > mostLanes || !c.Target.IsGPU() || edit.As(i.Operand(0), op.ShuffleVector) == nil {
			return nil
		}
		var common edit.Value
		for n := range mask {
			if mask[n] < 0 {
				continue
			}
			var source edit.Value
			_, source, mask[n] = simplify.Lane(i, n)
			if common != nil && source != common {
				return nil
			}
			common = source
		}
		if common == nil || common == i.Operand(0) || common == edit.Value(i) {
			return nil
		}
		return edit.Before(i).Shuffle(common, nil, mask)
	},
}

var extractFromPhi = &pass.Rule{
	Name:     "extract-from-phi",
	Identity: "extractvalue phi(x, y), C => phi(member of x, member of y)",
	When:     "The member exists as a value on every edge.",
	On:       []op.Code{op.ExtractValue},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		phi := edit.As(i.Operand(0), op.Phi)
		if phi == nil || phi.NumOperands() > widestPhi {
			return nil
		}
		members := make([]edit.Value, phi.NumOperands())
		for n, v := range phi.Operands() {
			members[n] = simplify.Member(i.Func(), v, i.Indices())
			if members[n] == nil {
				return nil
			}
		}
		merged := edit.Before(phi).Phi(i.Type())
		for n, member := range members {
			merged.AddIncoming(member, phi.Targets()[n])
		}
		return merged
	},
}
