package edit

import (
	"cmp"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/fold"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Builder adds instructions at one place, in the order that they are built.
// Methods that return a Value fold constants and may add nothing.
type Builder struct {
	block    *Block
	anchor   *Inst // nil is the start of the block if after, and otherwise its end
	after    bool
	location metadata.MDNode

	name  string // for the next instruction, as is flags
	flags op.Flags
}

// Before builds in front of i, with its debug location.
func Before(i *Inst) *Builder { return &Builder{block: i.block, anchor: i, location: i.DebugLoc()} }

// After builds behind i, with its debug location; for a phi, as AtStart does. i must not be a terminator.
func After(i *Inst) *Builder {
	if i.IsPhi() {
		return AtStart(i.block).At(i)
	}
	return &Builder{block: i.block, anchor: i, after: true, location: i.DebugLoc()}
}

// AtStart builds behind the phis of a block and its exception pad, with the debug location of what follows.
func AtStart(block *Block) *Builder {
	b := AfterPhis(block)
	if pad := block.FirstNonPhi(); pad != nil && pad.op.IsPad() && !pad.op.IsTerminator() {
		b.anchor = pad
		if pad.Next() != nil {
			b.At(pad.Next())
		}
	}
	return b
}

// AfterPhis builds right behind the phis of a block, where more phis can stand, with the debug location of what follows.
func AfterPhis(block *Block) *Builder {
	b := &Builder{block: block, anchor: block.lastPhi, after: true}
	for i := cmp.Or(block.lastPhi, block.First()); i != nil; i = i.Next() {
		b.location = i.DebugLoc()
		if !i.IsPhi() {
			break
		}
		b.anchor = i
	}
	return b
}

// AtEnd builds in front of the terminator of a block, or last while it has none.
func AtEnd(block *Block) *Builder {
	if term := block.Terminator(); term != nil {
		return Before(term)
	}
	return &Builder{block: block}
}

// AfterDef builds at the first place where an instruction or parameter of f is
// available. It returns nil if there is no one such place, as for an invoke.
func AfterDef(f *Func, v Value) *Builder {
	switch i, ok := v.(*Inst); {
	case !ok:
		return AtStart(f.Entry())
	case i.op.IsTerminator() || i.IsMustTail() || i.IsPhi() && i.block.FirstNonPhi().op == op.CatchSwitch:
		return nil
	default:
		return After(i)
	}
}

// At gives what is built from now on the debug location of i.
func (b *Builder) At(i *Inst) *Builder {
	b.location = i.DebugLoc()
	return b
}

// Named names the next instruction.
func (b *Builder) Named(name string) *Builder {
	b.name = name
	return b
}

// With gives the next instruction those of the flags that it can carry.
func (b *Builder) With(flags op.Flags) *Builder {
	b.flags = flags
	return b
}

// Func returns the function that is being built in.
func (b *Builder) Func() *Func {
	if b.anchor != nil && !b.anchor.IsErased() {
		b.block = b.anchor.block
	}
	return b.block.fn
}

func (b *Builder) folder() fold.Folder { return b.Func().Folder() }

// existing returns a value in place of a new instruction.
func (b *Builder) existing(v Value) Value {
	b.name, b.flags = "", 0
	return v
}

// Insert adds one of llir's structs, whose type field is filled in and whose
// operands and targets are values and blocks of this package.
func (b *Builder) Insert(raw irx.Inst) *Inst {
	f := b.Func()
	expected := f.NumValues() / 16
	i := &f.insts.take(1, expected)[0]
	if b.anchor != nil && b.anchor.IsErased() {
		panic("edit: building next to an erased instruction")
	}
	f.wrap(i, raw, expected)
	for _, slot := range f.view.Targets {
		i.targets.list = append(i.targets.list, (*slot).(*Block))
	}
	for n := range i.operands {
		i.operands[n].attach(i.operands[n].value)
	}
	switch {
	case b.after:
		b.block.link(i, b.anchor)
		b.anchor = i
	case b.anchor != nil:
		b.block.link(i, b.anchor.prev)
	default:
		b.block.link(i, b.block.last)
	}
	if b.location != nil && i.op != op.Debug && i.DebugLoc() == nil {
		irx.SetAttachment(i.md, "dbg", b.location)
	}
	if b.name != "" {
		i.SetName(b.name)
	}
	if b.flags != 0 {
		i.SetFlags(b.flags)
	}
	b.name, b.flags = "", 0
	i.changed()
	return i
}

// Copy adds an unnamed copy of i, which may be in another function. Each operand
// and target is passed through remap, unless that is nil.
func (b *Builder) Copy(i *Inst, remap func(Value) Value) *Inst {
	if remap == nil {
		remap = func(v Value) Value { return v }
	}
	raw := irx.Clone(i.raw)
	view := &b.Func().view
	i.writeTo(raw, view, remap)
	if view.Ident != nil {
		*view.Ident = ir.LocalIdent{}
	}
	return b.Insert(raw)
}

// Copies maps the values and blocks of a region to their copies.
type Copies map[Value]Value

// Of returns the copy of v, or v if it has none.
func (c Copies) Of(v Value) Value {
	if copied, ok := c[v]; ok {
		return copied
	}
	return v
}

// Block returns the copy of b, or b if it has none.
func (c Copies) Block(b *Block) *Block { return c.Of(b).(*Block) }

// CopyBlocks adds copies of some blocks, of any function, after a block of f, or
// last if that is nil. Names get a suffix. It applies and extends copies, and
// leaves phis outside the region to the caller.
func (f *Func) CopyBlocks(blocks []*Block, after *Block, suffix string, copies Copies) {
	suffixed := func(name string) string {
		if name == "" {
			return ""
		}
		return name + suffix
	}
	for _, block := range blocks {
		after = f.NewBlock(suffixed(block.Name()), after)
		copies[block] = after
	}
	// Operands wait until every copy exists, and meanwhile touch no other function.
	postpone := func(v Value) Value {
		if defOf(v) != nil {
			return irx.Poison(v.Type())
		}
		return copies.Of(v)
	}
	for _, block := range blocks {
		builder := AtEnd(copies.Block(block))
		for i := range block.InstsAndDebug() {
			copies[i] = builder.Named(suffixed(i.Name())).Copy(i, postpone)
		}
	}
	for _, block := range blocks {
		for i := range block.InstsAndDebug() {
			for n, operand := range i.Operands() {
				if defOf(operand) != nil {
					copies[i].(*Inst).SetOperand(n, copies.Of(operand))
				}
			}
		}
	}
}
