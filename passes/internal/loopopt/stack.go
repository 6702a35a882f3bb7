package loopopt

import (
	"maps"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// unrollForStack unrolls only the loops that keep an array on a slow stack, and only if that leaves it no
// variable index.
func unrollForStack(c *pass.Context, f *edit.Func) {
	const mostArrays = 64
	if !c.Target.HasSlowStack() || !f.MayHave(op.Phi) || f.HasAttr("optsize") || f.HasAttr("minsize") {
		return
	}
	u := pass.Scratch[unroller](c)
	u.Context = c
	chosen := map[*edit.Block]bool{}
	arrays := 0
	for _, alloca := range f.Find(op.Alloca) {
		needed := countersOf(alloca)
		if len(needed) == 0 {
			continue
		}
		arrays++
		if arrays > mostArrays || !cfg.IsReducible(f) {
			break
		}
		maps.Copy(needed, chosen)
		if u.affords(f, needed) {
			chosen = needed
		}
	}
	if len(chosen) > 0 {
		u.run(f, chosen)
	}
}

// countersOf returns the headers of the loops whose counters make up all the indices of an
// array. It returns nil if anything else would keep the array in memory.
func countersOf(alloca *edit.Inst) map[*edit.Block]bool {
	f := alloca.Func()
	t := f.Module.Target
	if !alloca.IsFixedAlloca() || t.AllocSize(alloca.ElemType()) > t.StackOf(f.IR).LargestInRegisters {
		return nil
	}
	var indices []edit.Value
	for work := []*edit.Inst{alloca}; len(work) > 0; work = work[1:] {
		for use := range work[0].Uses() {
			user := use.User()
			switch row := user.KnownAndPlain(); {
			case address.Source(user) != nil:
				work = append(work, user)
				indices = append(indices, user.OperandList(1, user.NumOperands())...)
			case user.IsSimple() && use == user.AddressUse() && !irx.IsAggregate(user.ElemType()), row.IsLifetime():
			case !row.IsTransfer() || user.IsVolatile() || !irx.IsConstant(user.Operand(2)):
				return nil
			}
		}
	}
	return countersIn(f, indices)
}

// countersIn returns the headers of the loops whose phis, with constants, are all that some values are
// computed from, or nil.
func countersIn(f *edit.Func, work []edit.Value) (headers map[*edit.Block]bool) {
	const mostValues = 512
	headers = map[*edit.Block]bool{}
	seen := map[*edit.Inst]bool{}
	for ; len(work) > 0; work = work[1:] {
		i, isInst := work[0].(*edit.Inst)
		if irx.IsConstant(work[0]) || seen[i] {
			continue
		}
		isCounter := isInst && i.IsPhi() && loops.Of(f).HeadedBy(i.Block()) != nil
		if !isCounter && (!isInst || i.IsPhi() || !i.Op().IsPure()) || len(seen) > mostValues {
			return nil
		}
		if isCounter {
			headers[i.Block()] = true
		}
		seen[i] = true
		work = append(work, i.OperandList(0, i.NumOperands())...)
	}
	return headers
}

// affords reports whether all of some loops can be unrolled, and grow the function by little more than a quarter.
func (u *unroller) affords(f *edit.Func, headers map[*edit.Block]bool) bool {
	copies := map[*loops.Loop]int{nil: 1}
	room := min(gpuThreshold/2+f.Size()/4, stackThreshold)
	for _, l := range loops.Of(f).All {
		copies[l] = copies[l.Parent]
		if !headers[l.Header] {
			continue
		}
		size, obstacle := measure(l)
		if obstacle != "" || isKeptRolled(l) {
			return false
		}
		trips, obstacle := u.countTrips(l, size, stackThreshold)
		copies[l] *= trips
		room -= (copies[l] - 1) * size
		if obstacle != "" || room < 0 {
			return false
		}
	}
	return true
}

// isKeptRolled reports whether a pragma forbids unrolling a loop fully.
func isKeptRolled(l *loops.Loop) bool {
	return hasHint(l, "llvm.loop.unroll.disable") || hasHint(l, "llvm.loop.unroll.count") ||
		hasHint(l, "llvm.loop.disable_nonforced")
}
