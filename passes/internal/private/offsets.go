package private

import (
	"math/bits"
	"slices"

	"github.com/llir/llvm/ir/types"

	knownbits "github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

const (
	// span is the room that each alloca gets when those of a web are laid end to end. It is a power of two, so
	// that arithmetic which wraps is still right modulo span.
	span       = 1024
	maxAllocas = 4
)

// offsets is the set of places that a pointer may have, with span bits for each alloca of its web.
type offsets [maxAllocas * span / 64]uint64

func (s *offsets) add(n int64) { s[n/64] |= 1 << (n % 64) }

func (s *offsets) list() (members []int64) {
	for n, word := range s {
		for ; word != 0; word &= word - 1 {
			members = append(members, int64(64*n+bits.TrailingZeros64(word)))
		}
	}
	return members
}

// term is an index of a getelementptr, and the bytes that each unit of it adds.
type term struct {
	index edit.Value
	scale int64
}

// termsOf splits a getelementptr over sized types into a constant and the indices that vary.
func termsOf(t *target.Target, gep *edit.Inst) (constant int64, terms []term) {
	elem := gep.ElemType()
	for n, index := range gep.OperandList(1, gep.NumOperands()) {
		number, isNumber := irx.IntOf(index)
		if fields, ok := elem.(*types.StructType); ok && n > 0 {
			constant += t.FieldOffset(fields, int(number.Int64()))
			elem = fields.Fields[number.Int64()]
			continue
		}
		if vector, ok := elem.(*types.VectorType); ok && n > 0 {
			elem = vector.ElemType
		} else if n > 0 {
			elem = elem.(*types.ArrayType).ElemType
		}
		if isNumber {
			constant += number.SExt(64).Int64() * t.AllocSize(elem)
		} else if size := t.AllocSize(elem); size > 0 {
			terms = append(terms, term{index, size})
		}
	}
	return constant, terms
}

// indexesOddLanes reports whether a getelementptr chooses a lane of a vector such as <2 x i24>. Lanes are packed, but
// older versions of LLVM step over them as if they had padding.
func indexesOddLanes(t *target.Target, gep *edit.Inst) bool {
	elem := gep.ElemType()
	for n := 2; n < gep.NumOperands(); n++ {
		if lane := irx.Scalar(elem); types.IsVector(elem) {
			return t.Bits(lane) != 8*t.AllocSize(lane)
		}
		if fields, ok := elem.(*types.StructType); ok {
			field, _ := irx.IntOf(gep.Operand(n))
			elem = fields.Fields[field.Int64()]
		} else {
			elem = elem.(*types.ArrayType).ElemType
		}
	}
	return false
}

// places finds the offsets of all pointers in a web.
type places struct {
	*web
	target *target.Target
	of     map[*edit.Inst]*offsets
	// wraps says that some getelementptr of the web is not inbounds.
	wraps bool
	// budget is the number of sums that may still be tried.
	budget int
}

// placesIn returns nil if the web would take too long.
func placesIn(t *target.Target, w *web) *places {
	p := &places{web: w, target: t, of: map[*edit.Inst]*offsets{}, wraps: w.mayWrap(), budget: 1 << 18}
	for _, pointer := range w.pointers {
		p.of[pointer] = new(offsets)
	}
	work := slices.Clone(w.allocas)
	for n, alloca := range w.allocas {
		p.of[alloca].add(int64(n) * span)
	}
	for ; len(work) > 0; work = work[1:] {
		for _, user := range work[0].Users() {
			if p.budget < 0 {
				return nil
			}
			if !w.has[user] {
				continue
			}
			reached, old := *p.of[work[0]], *p.of[user]
			if user.Op() == op.GEP {
				reached = p.advance(&reached, user)
			}
			for n := range reached {
				p.of[user][n] |= reached[n]
			}
			if *p.of[user] != old {
				work = append(work, user)
			}
		}
	}
	return p
}

// advance returns the offsets of a getelementptr, given those of its base.
func (p *places) advance(from *offsets, gep *edit.Inst) offsets {
	constant, terms := termsOf(p.target, gep)
	reached := p.sum(from, []int64{constant})
	for _, t := range terms {
		reached = p.sum(&reached, p.stepsOf(t))
	}
	return reached
}

// sum adds each step to each offset, modulo span.
func (p *places) sum(from *offsets, steps []int64) (to offsets) {
	for _, offset := range from.list() {
		p.budget -= len(steps)
		for _, step := range steps {
			to.add(offset&-span | (offset+step)&(span-1))
		}
	}
	return to
}

// stepsOf lists what a term may add.
func (p *places) stepsOf(t term) (steps []int64) {
	if values := valuesOf(t.index, maxDepth); values != nil {
		for _, v := range values {
			steps = append(steps, v*t.scale)
		}
		return steps
	}
	scale := t.scale
	if p.wraps {
		scale &= -scale
	}
	scale = min(scale, span) // which keeps the stride from overflowing
	stride := scale << min(knownbits.Of(t.index).TrailingZeros(), bits.TrailingZeros(span))
	if product := edit.As(t.index, op.Mul); product != nil && product.Flags().Has(op.NSW) {
		if factor, ok := irx.IndexOf(product.Operand(1), span); ok && factor > 0 {
			stride = scale * int64(factor)
		}
	}
	if p.wraps {
		stride &= -stride
	}
	// In bounds a step is shorter than the largest alloca, which is at most half a span.
	for step := int64(0); step <= span/2; step += stride {
		steps = append(steps, step, -step)
	}
	return steps
}

const (
	maxDepth  = 8
	maxValues = 32
)

// valuesOf lists the signed values that an integer may have, or returns nil if they are many.
func valuesOf(v edit.Value, depth int) []int64 {
	if number, ok := irx.IntOf(v); ok && number.Width() <= 64 {
		return []int64{number.Int64()}
	}
	if i, ok := v.(*edit.Inst); ok && depth > 0 {
		if values := valuesOfInst(i, depth-1); values != nil && len(values) <= maxValues {
			return values
		}
	}
	known := knownbits.Of(v)
	if !known.IsNonNegative() || !known.Max().Below(span) {
		return nil
	}
	var values []int64
	for n := known.Min().Int64(); n <= known.Max().Int64(); n++ {
		if n&^known.Max().Int64() == 0 && ^n&known.Min().Int64() == 0 {
			values = append(values, n)
		}
	}
	if len(values) > maxValues {
		return nil
	}
	return values
}

func valuesOfInst(i *edit.Inst, depth int) (values []int64) {
	switch code := i.Op(); {
	case code == op.Select || code == op.Phi && i.NumOperands() <= 4:
		if code == op.Phi {
			depth /= 2 // which bounds the paths
		}
		for _, source := range sourcesOf(i) {
			more := valuesOf(source, depth)
			if more == nil {
				return nil
			}
			values = append(values, more...)
		}
	case code == op.ZExt || code == op.SExt || code == op.Trunc || code.IsBinary() && irx.IsConstant(i.Operand(1)):
		folder := i.Func().Folder()
		for _, v := range valuesOf(i.Operand(0), depth) {
			x := irx.Int(i.Operand(0).Type(), v)
			var result edit.Value
			if code.IsCast() {
				result = folder.Cast(code, 0, x, i.Type())
			} else {
				result = folder.Binary(code, 0, x, i.Operand(1))
			}
			number, ok := irx.IntOf(result)
			if !ok || number.Width() > 64 {
				return nil
			}
			values = append(values, number.Int64())
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
