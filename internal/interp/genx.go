package interp

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

func genXBuiltin(row *known.Func) builtin {
	switch {
	case row.IsRegionRead():
		return func(f *frame, i *inst) { f.readRegion(i, f.window(i.args[0], i.args[1:])) }
	case row.IsRegionWrite():
		return func(f *frame, i *inst) {
			f.writeRegion(i, f.window(i.args[0], i.args[2:]), func(n int) Scalar { return f.lane(i.args[7], n) })
		}
	case row == known.RdPredRegion:
		return func(f *frame, i *inst) { f.readRegion(i, f.predicateRegion(i.args[1])) }
	case row == known.WrPredRegion:
		return func(f *frame, i *inst) {
			f.writeRegion(i, f.predicateRegion(i.args[2]), func(int) Scalar { return number(arith.Bool(true)) })
		}
	case row == known.WrPredPredRegion:
		return (*frame).writeMaskedPredicate
	case row == known.Convert || row == known.SSACopy:
		return func(f *frame, i *inst) { copy(f.get(i.out), f.get(i.args[0])) }
	}
	return nil
}

// namesRegisters reports whether an address is a variable that GenX keeps in registers, where nothing can watch it.
func namesRegisters(address value.Value) bool {
	if expr, ok := irx.ExprOf(address); ok && expr.Op == op.BitCast {
		address = expr.Operands[0]
	}
	global, ok := address.(*ir.Global)
	return ok && irx.HasStringAttr(global.FuncAttrs, known.InRegisters)
}

// window gives the lane of a vector at each position of a region, or a negative number if there is none.
type window func(position int64) int64

// window reads the vertical stride, width, stride and start of a region of a vector.
func (f *frame) window(vector operand, args []operand) window {
	return func(n int64) int64 {
		vstride := f.get(args[0])[0]
		width := f.get(args[1])[0]
		stride := f.get(args[2])[0]
		isPlain := vstride.isPlain() && width.isPlain() && stride.isPlain()
		if !isPlain || width.Bits.Int64() < 1 || len(vector.leaves) == 0 {
			return -1
		}
		row, column := n/width.Bits.Int64(), n%width.Bits.Int64()
		start := f.lane(args[3], int(row))
		size := vector.scalar().bytes()
		if !start.isPlain() || start.Bits.Int64()%size != 0 {
			return -1
		}
		return start.Bits.Int64()/size + row*vstride.Bits.Int64() + column*stride.Bits.Int64()
	}
}

func (f *frame) predicateRegion(first operand) window {
	return func(n int64) int64 {
		if start := f.get(first)[0]; start.isPlain() {
			return start.Bits.Int64() + n
		}
		return -1
	}
}

// readRegion reads a region. A lane outside the vector is poison.
func (f *frame) readRegion(i *inst, at window) {
	vector, out := f.get(i.args[0]), f.get(i.out)
	for n := range out {
		out[n] = poison(i.out.leaves[n].Width)
		lane := at(int64(n))
		if 0 <= lane && lane < int64(len(vector)) && vector[lane].Bits.Width() == i.out.leaves[n].Width {
			out[n] = vector[lane]
		}
	}
}

// writeMaskedPredicate takes a mask for the part, or one for the whole predicate.
func (f *frame) writeMaskedPredicate(i *inst) {
	at := f.predicateRegion(i.args[2])
	f.writeRegion(i, at, func(n int) Scalar {
		if len(f.get(i.args[3])) == len(f.get(i.out)) {
			n = int(max(at(int64(n)), 0))
		}
		return f.lane(i.args[3], n)
	})
}

// writeRegion writes the chosen positions of a region. A write outside the vector makes all of it poison.
func (f *frame) writeRegion(i *inst, at window, chosen func(position int) Scalar) {
	out := f.get(i.out)
	copy(out, f.get(i.args[0]))
	for n, part := range f.get(i.args[1]) {
		switch lane, mask := at(int64(n)), chosen(n); {
		case mask.isPlain() && mask.Bits.IsZero():
		case lane < 0 || lane >= int64(len(out)) || part.Bits.Width() != i.out.leaves[lane].Width:
			for k := range out {
				out[k] = poison(i.out.leaves[k].Width)
			}
			return
		case mask.isPlain():
			out[lane] = part
		default:
			out[lane] = poison(part.Bits.Width())
		}
	}
}
