package genx

import (
	"slices"
	"strconv"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// SplitStructPhis splits every phi of a struct that SplitStructPhi can, down to fields that are no structs.
func SplitStructPhis(f *edit.Func) (changed bool) {
	for work := f.Find(op.Phi); len(work) > 0; {
		fields, ok := SplitStructPhi(work[0])
		work = append(work[1:], fields...)
		changed = changed || ok
	}
	return changed
}

// SplitStructPhi replaces a phi of a struct by one for each field, and returns those.
// It fails for other types, next to a catchswitch, and for the result of a callbr, where no code can stand.
func SplitStructPhi(phi *edit.Inst) (fields []*edit.Inst, ok bool) {
	t, ok := phi.Type().(*types.StructType)
	if !ok || phi.IsErased() || edit.AfterDef(phi.Func(), phi) == nil ||
		slices.ContainsFunc(phi.Targets(), func(from *edit.Block) bool {
			end := from.Terminator()
			return end.Op() == op.CatchSwitch || end.Op() == op.CallBr && phi.Incoming(from) == edit.Value(end)
		}) {
		return nil, false
	}
	for n, from := range phi.Targets() {
		if invoke := from.Terminator(); phi.Operand(n) == edit.Value(invoke) { // its result exists only on the edge
			flow.SplitEdge(invoke, 0)
		}
	}

	whole := edit.Value(irx.Undef(t))
	joining := edit.After(phi)
	for n, fieldType := range t.Fields {
		name := edit.Suffixed(phi.Name(), ".element"+strconv.Itoa(n))
		fields = append(fields, edit.Before(phi).Named(name).Phi(fieldType))
		whole = joining.InsertValue(whole, fields[n], uint64(n))
	}
	phi.ReplaceUses(whole)
	incoming := phi.OperandList(0, phi.NumOperands())
	for n, field := range fields {
		taken := map[*edit.Block]edit.Value{} // repeated edges must bring one value
		for k, from := range phi.Targets() {
			if taken[from] == nil {
				taken[from] = member(edit.AtEnd(from).At(phi), incoming[k], uint64(n))
			}
			field.AddIncoming(taken[from], from)
		}
	}
	phi.Erase()
	edit.EraseIfDead(append(incoming, whole)...)
	return fields, true
}

// member returns field n of a struct, straight from the insertvalue that set it if there is one.
func member(b *edit.Builder, whole edit.Value, n uint64) edit.Value {
	for range maxChain {
		insert := edit.As(whole, op.InsertValue)
		if insert == nil || insert.Indices()[0] == n && len(insert.Indices()) > 1 {
			break
		}
		if insert.Indices()[0] == n {
			return insert.Operand(1)
		}
		whole = insert.Operand(0)
	}
	return b.ExtractValue(whole, n)
}
