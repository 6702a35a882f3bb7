package edit

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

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
	location ir.Metadata // empty, or only !dbg

	name  string // for the next instruction, as is flags
	flags op.Flags
}

// Before builds in front of i, with its debug location.
func Before(i *Inst) *Builder { return &Builder{block: i.block, anchor: i, location: i.located()} }

// After builds behind i, with its debug location; for a phi, as AtStart does. i must not be a terminator.
func After(i *Inst) *Builder {
	if i.IsPhi() {
		return AtStart(i.block).At(i)
	}
	return &Builder{block: i.block, anchor: i, after: true, location: i.located()}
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

// AfterPhis builds right behind the phis of a block, where more phis
// can stand, with the debug location of what follows.
func AfterPhis(block *Block) *Builder {
	b := &Builder{block: block, anchor: block.lastPhi, after: true}
	for i := cmp.Or(block.lastPhi, block.First()); i != nil; i = i.Next() {
		b.location = i.located()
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
	b.location = i.located()
	return b
}

// Unlocated gives what is built from now on no debug location.
func (b *Builder) Unlocated() *Builder {
	b.location = nil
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
	b.name = ""
	b.flags = 0
	return v
}

// newInst returns a node that has its operands, not yet attached, and no place.
func (b *Builder) newInst(code op.Code, t types.Type, operands ...Value) *Inst {
	i := b.Func().newNode(code, t, len(operands))
	for n, v := range operands {
		i.operands[n].value = v
	}
	return i
}

func (f *Func) newNode(code op.Code, t types.Type, numOperands int) *Inst {
	i := f.takeNode(numOperands, f.NumValues())
	f.opcodes[code] = true
	i.op = code
	i.typ = t
	if code == op.Phi || code.IsTerminator() {
		i.targets = newTargets(0)
	}
	return i
}

// place attaches the operands of a new node, and puts it where the builder stands.
func (b *Builder) place(i *Inst) *Inst {
	if b.anchor != nil && b.anchor.IsErased() {
		panic("edit: building next to an erased instruction")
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
	switch {
	case b.location == nil || i.op == op.Debug:
	case i.md == nil:
		i.md = b.location
	case i.DebugLoc() == nil:
		i.md = slices.Concat(i.md, b.location)
	}
	if b.name != "" {
		i.SetName(b.name)
	}
	if b.flags != 0 {
		i.SetFlags(b.flags)
	}
	b.name = ""
	b.flags = 0
	i.changed()
	return i
}

// Insert adds the instruction that one of llir's structs describes, and uses the struct up.
// Its type field is filled in, and its operands and targets are values and blocks of this package.
func (b *Builder) Insert(raw irx.Inst) *Inst {
	f := b.Func()
	i := f.absorb(raw, f.NumValues(), func(target Value) *Block { return target.(*Block) })
	if needsDetail(i.op, raw) {
		f.keepShell(i, raw)
	}
	b.name = cmp.Or(b.name, i.name)
	i.name = ""
	return b.place(i)
}

// Copy adds an unnamed copy of i, which may be in another function. Each operand
// and target is passed through remap, unless that is nil.
func (b *Builder) Copy(i *Inst, remap func(Value) Value) *Inst {
	if remap == nil {
		remap = func(v Value) Value { return v }
	}
	c := b.Func().newNode(i.op, i.typ, len(i.operands))
	c.pred = i.pred
	c.flags = i.flags
	c.align = i.align
	c.debug = i.debug
	c.elem = i.elem
	c.md = i.md
	c.detail = i.detail
	for n := range i.operands {
		c.operands[n].value = remap(i.operands[n].value)
	}
	for _, target := range i.Targets() {
		c.targets.list = append(c.targets.list, remap(target).(*Block))
	}
	return b.place(c)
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
	for _, block := range blocks {
		after = f.NewBlock(Suffixed(block.Name(), suffix), after)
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
			copies[i] = builder.Named(Suffixed(i.Name(), suffix)).Copy(i, postpone)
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
