package combine

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var gpuRules = []*pass.Rule{castThroughInteger, fullGroup, groupSize}

var castThroughInteger = &pass.Rule{
	Name:     "cast-through-integer",
	Identity: "inttoptr (ptrtoint global p) to a generic pointer => addrspacecast p",
	When:     "The cast changes no bit, and the integer holds them all. Clang passes each pointer to a HIP kernel so.",
	On:       []op.Code{op.IntToPtr},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		bits := edit.As(i.Operand(0), op.PtrToInt)
		if bits == nil || c.Target.Family.MemoryOf(i.Type()) != target.Generic {
			return nil
		}
		pointer := bits.Operand(0)
		space, _ := irx.Space(pointer.Type())
		width := c.Target.Bits(pointer.Type())
		if !c.Target.Family.KeepsBits(space) || width == 0 {
			return nil
		}
		if c.Target.Bits(bits.Type()) != width || c.Target.Bits(i.Type()) != width {
			return nil
		}
		return edit.Before(i).Cast(op.AddrSpaceCast, pointer, i.Type())
	},
}

var fullGroup = &pass.Rule{
	Name:     "full-group",
	Identity: "workgroup.id.x < the number of full work-groups => true",
	When:     `The target is AMD, and the function has "uniform-work-group-size"="true".`,
	On:       []op.Code{op.ICmp},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if c.Target.Family != target.AMD {
			return nil
		}
		id := i.Operand(0)
		count := i.Operand(1)
		pred := i.Pred()
		if pred == op.UGT {
			id, count, pred = count, id, op.ULT
		}
		call := edit.As(id, op.Call)
		if pred != op.ULT || call == nil {
			return nil
		}
		query, dimension := call.KnownAndPlain().Axis()
		offset, isHidden := hiddenArgument(count)
		if query != known.GroupID || !isHidden || offset != target.AMDFullGroups+4*int64(dimension) {
			return nil
		}
		if !target.HasFullGroups(i.Func().IR) {
			return nil
		}
		return irx.Bool(true)
	},
}

var groupSize = &pass.Rule{
	Name:     "group-size",
	Identity: "load of the size of a work-group, or of the partial one => a constant",
	When:     "The target is AMD. The first needs !reqd_work_group_size, and the second what full-group needs.",
	On:       []op.Code{op.Load},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if c.Target.Family != target.AMD || !irx.IsInt(i.Type(), 16) {
			return nil
		}
		offset, isHidden := hiddenArgument(i)
		if !isHidden {
			return nil
		}
		f := i.Func().IR
		for dimension := range 3 {
			size := target.RequiredGroupSize(f, dimension)
			switch field := offset - 2*int64(dimension); {
			case field == target.AMDGroupSize && size > 0:
				return irx.Int(types.I16, int64(size))
			case field == target.AMDRemainder && target.HasFullGroups(f):
				return irx.Zero(types.I16)
			}
		}
		return nil
	},
}

// hiddenArgument returns the offset that v is loaded from, among the hidden arguments of an AMD kernel.
func hiddenArgument(v edit.Value) (offset int64, ok bool) {
	load := edit.As(v, op.Load)
	if load == nil || !load.IsSimple() {
		return 0, false
	}
	m := load.Func().Module
	base, offset := address.Fixed(load.Func(), load.Address())
	call := edit.As(base, op.Call)
	return offset, call != nil && call.KnownAndPlain() == known.AMDImplicitArgPtr && m.Target.HasHiddenSizes(m.IR)
}
