package edit

import (
	"cmp"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
)

// Raw returns a new struct of llir's that shows i as it is now, to read what
// Inst has no method for. Its local operands are stand-ins with the right name and type.
func (i *Inst) Raw() irx.Inst {
	raw := i.blank()
	var view irx.View
	i.writeTo(raw, &view, standIn)
	if view.HasResult() {
		*view.Ident = i.ident()
	}
	return raw
}

func standIn(v Value) Value {
	switch v := v.(type) {
	case *Inst:
		return &ir.Param{LocalIdent: v.ident(), Typ: v.typ}
	case *Param:
		return &ir.Param{LocalIdent: v.ident(), Typ: v.Type()}
	case *Block:
		return &ir.Block{LocalIdent: v.ident()}
	}
	return v
}

// String returns the instruction as a line of IR.
func (i *Inst) String() string { return irtext.InstString(i.Raw()) }

// String returns the label and the instructions of the block.
func (b *Block) String() string {
	lines := []string{b.Ident()[1:] + ":"}
	for i := range b.InstsAndDebug() {
		lines = append(lines, "  "+i.String())
	}
	return strings.Join(lines, "\n") + "\n"
}

// String returns the function as IR, however far a pass has got with it.
func (f *Func) String() string {
	if !f.isOpen {
		return irtext.FuncString(f.IR)
	}
	for _, p := range f.Params {
		p.IR.LocalID = p.ident().LocalID
	}
	var blocks []string
	for b := range f.Blocks() {
		blocks = append(blocks, b.String())
	}
	return irtext.HeaderString(f.IR) + " {\n" + strings.Join(blocks, "\n") + "}\n"
}

func (p *Param) String() string { return irx.TypeString(p.Type()) + " " + p.Ident() }

// Ident implements value.Value. For an instruction with no result it returns the opcode.
func (i *Inst) Ident() string {
	if types.IsVoid(i.typ) {
		return i.op.String()
	}
	return i.ident().Ident()
}

// Ident implements value.Value.
func (p *Param) Ident() string { return p.ident().Ident() }

// Ident implements value.Value.
func (b *Block) Ident() string { return b.ident().Ident() }

// erased is the name under which an unnamed local prints once it is gone.
const erased = "<erased>"

func (i *Inst) ident() ir.LocalIdent {
	if i.name != "" || i.block == nil {
		return ir.LocalIdent{LocalName: cmp.Or(i.name, erased)}
	}
	return ir.LocalIdent{LocalID: i.Func().numbers().values[i.id]}
}

func (p *Param) ident() ir.LocalIdent {
	if p.Name() != "" {
		return ir.LocalIdent{LocalName: p.Name()}
	}
	return ir.LocalIdent{LocalID: p.fn.numbers().values[p.id]}
}

func (b *Block) ident() ir.LocalIdent {
	if b.name != "" || b.fn == nil {
		return ir.LocalIdent{LocalName: cmp.Or(b.name, erased)}
	}
	return ir.LocalIdent{LocalID: b.fn.numbers().blocks[b.id]}
}

// numbering has, by ID, the number that each unnamed local would be printed with.
type numbering struct{ values, blocks []int64 }

func (f *Func) numbers() *numbering {
	return Memo(f, f.edits, func(f *Func) *numbering {
		numbers := &numbering{make([]int64, f.numValues), make([]int64, f.numBlocks)}
		var next int64
		number := func(slot *int64, name string) {
			if name == "" {
				*slot = next
				next++
			}
		}
		for _, p := range f.Params {
			number(&numbers.values[p.id], p.Name())
		}
		for b := range f.Blocks() {
			number(&numbers.blocks[b.id], b.name)
			for i := range b.Insts() {
				if !types.IsVoid(i.typ) {
					number(&numbers.values[i.id], i.name)
				}
			}
		}
		return numbers
	})
}
