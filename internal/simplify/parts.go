package simplify

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// longestChain is how many insertions are searched for a member or lane.
const longestChain = 64

// Member returns the existing value at some indices of an aggregate, or nil.
func Member(f *edit.Func, aggregate edit.Value, indices []uint64) edit.Value {
	for range longestChain {
		insert := edit.As(aggregate, op.InsertValue)
		if insert == nil {
			if c := f.Folder().ExtractValue(aggregate, indices); c != nil {
				return c
			}
			return nil
		}
		at := insert.Indices()
		switch common := min(len(at), len(indices)); {
		case !slices.Equal(at[:common], indices[:common]):
			aggregate = insert.Operand(0)
		case len(at) == len(indices):
			return insert.Operand(1)
		case len(at) > len(indices):
			return nil
		default:
			aggregate = insert.Operand(1)
			indices = indices[common:]
		}
	}
	return nil
}

// insertValue sees through a struct that is put together again from its own members.
func insertValue(i *edit.Inst) edit.Value {
	if irx.IsPoison(i.Operand(1)) {
		return i.Operand(0)
	}
	whole := operandOf(i.Operand(1), op.ExtractValue)
	fields, ok := i.Type().(*types.StructType)
	if whole == nil || !ok || !irx.Equal(whole.Type(), fields) || len(fields.Fields) > longestChain {
		return nil
	}
	for n := range fields.Fields {
		at := []uint64{uint64(n)}
		member := edit.As(Member(i.Func(), i, at), op.ExtractValue)
		if member == nil || member.Operand(0) != whole || !slices.Equal(member.Indices(), at) {
			return nil
		}
	}
	return whole
}

// Lane follows a lane back through insertions and shuffles. It returns its
// scalar if that exists, and otherwise the vector and position that it comes from.
func Lane(vector edit.Value, lane int) (scalar, source edit.Value, position int) {
	for range longestChain {
		i := edit.As(vector, op.InsertElement, op.ShuffleVector)
		if i == nil {
			if c, ok := irx.Element(vector, lane); ok {
				return c, vector, lane
			}
			break
		}
		lanes := irx.Lanes(i.Operand(0).Type())
		if i.Op() == op.InsertElement {
			at, ok := irx.IndexOf(i.Operand(2), lanes)
			if !ok {
				break
			}
			if at == lane {
				return i.Operand(1), vector, lane
			}
			vector = i.Operand(0)
			continue
		}
		chosen, ok := irx.Element(i.Operand(2), lane)
		if !ok || lanes == 0 {
			break
		}
		from, isDefined := irx.IndexOf(chosen, 2*lanes)
		if !isDefined {
			return irx.Undef(irx.Scalar(i.Type())), vector, lane
		}
		vector = i.Operand(from / lanes)
		lane = from % lanes
	}
	return nil, vector, lane
}

func extractElement(i *edit.Inst) edit.Value {
	lane, ok := irx.IndexOf(i.Operand(1), irx.Lanes(i.Operand(0).Type()))
	if !ok {
		return nil
	}
	scalar, _, _ := Lane(i.Operand(0), lane)
	return scalar
}

// insertElement sees through a vector that is put together again from its own lanes.
func insertElement(i *edit.Inst) edit.Value {
	if irx.IsPoison(i.Operand(1)) {
		return i.Operand(0)
	}
	whole := operandOf(i.Operand(1), op.ExtractElement)
	return when(whole != nil && equalsLanewise(i, whole), whole)
}

func shuffle(i *edit.Inst) edit.Value {
	if irx.Lanes(i.Type()) == 0 {
		return nil
	}
	_, source, _ := Lane(i, 0)
	return when(equalsLanewise(i, source), source)
}

// equalsLanewise reports whether each lane of i is poison or the same lane of another vector.
func equalsLanewise(i *edit.Inst, whole edit.Value) bool {
	lanes := irx.Lanes(i.Type())
	if lanes == 0 || lanes > longestChain || !irx.Equal(whole.Type(), i.Type()) {
		return false
	}
	for n := range lanes {
		scalar, source, position := Lane(i, n)
		if extract := edit.As(scalar, op.ExtractElement); extract != nil {
			var ok bool
			source = extract.Operand(0)
			position, ok = irx.IndexOf(extract.Operand(1), lanes)
			if !ok {
				return false
			}
		}
		if (source != whole || position != n) && !irx.IsPoison(scalar) {
			return false
		}
	}
	return true
}
