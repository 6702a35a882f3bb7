package control

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var invokeToCall = &pass.Rule{
	Name:     "invoke-to-call",
	Identity: "invoke f => call f",
	When:     "f cannot throw, or the landing pad only passes the exception on.",
}

func (s *simplifier) toCall(invoke *edit.Inst) bool {
	pad := invoke.Targets()[1].FirstNonPhi()
	// Windows' structured exceptions come out of any instruction.
	if pad.Op() != op.LandingPad || invoke.Effects().Any(known.Unwinds) && !onlyResumes(pad) ||
		!s.Begin(invokeToCall, invoke) {
		return false
	}
	invoke.ToCall()
	return true
}

// onlyResumes reports whether a landing pad catches nothing, and does
// nothing before it throws the same exception again.
func onlyResumes(pad *edit.Inst) bool {
	const longest = 32
	if pad.NumOperands() > 0 {
		return false
	}
	path := []*edit.Block{pad.Block()}
	i := pad.Next()
	for range longest {
		switch {
		case i.Op() == op.Resume:
			return isException(i.Operand(0), pad, path)
		case i.Op() == op.Br && !slices.Contains(path, i.Targets()[0]):
			path = append(path, i.Targets()[0])
			i = i.Targets()[0].FirstNonPhi()
		case i.Op().IsPure() || i.Known() == known.LifetimeEnd:
			i = i.Next()
		default:
			return false
		}
	}
	return false
}

// isException reports whether v is what a landing pad gave, or is put together from its members, along a path.
func isException(v edit.Value, pad *edit.Inst, path []*edit.Block) bool {
	v = alongPath(v, path)
	fields, ok := pad.Type().(*types.StructType)
	if v == edit.Value(pad) || !ok || !irx.Equal(v.Type(), fields) {
		return v == edit.Value(pad)
	}
	for n := range fields.Fields {
		at := []uint64{uint64(n)}
		member := edit.As(alongPath(simplify.Member(pad.Func(), v, at), path), op.ExtractValue)
		if member == nil || alongPath(member.Operand(0), path) != edit.Value(pad) || !slices.Equal(member.Indices(), at) {
			return false
		}
	}
	return true
}

// alongPath looks through the phis of the blocks on a path.
func alongPath(v edit.Value, path []*edit.Block) edit.Value {
	for n := len(path) - 1; n > 0; n-- {
		if phi := edit.As(v, op.Phi); phi != nil && phi.Block() == path[n] {
			v = phi.Incoming(path[n-1])
		}
	}
	return v
}
