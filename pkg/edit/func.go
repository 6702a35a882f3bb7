package edit

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/fold"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Func is a function with a body. All but IR, Module, Name, HasAttr, MayHave and Size need the body to be open.
type Func struct {
	// IR has the name, type and attributes. While the body is open, its blocks are only a placeholder.
	IR     *ir.Func
	Module *Module
	Params []*Param

	owner    sync.Mutex // held while the body changes hands
	isOpen   bool
	size     int                 // of the closed body
	mentions []constant.Constant // of a body that has not been open yet, and otherwise nil
	// receivesNoPointer holds, like mentions, only until the body is first opened.
	receivesNoPointer bool

	first, last          *Block
	numValues, numBlocks int32
	opcodes              [op.NumCodes]bool
	edits, flowEdits     int
	reported             int // edits at the last Sync or Inspect
	latest               *Snapshot
	free                 *Inst   // linked by next
	erased               []*Inst // by the running pass
	numErased            int32   // since the IDs were given out

	names        map[string]bool // nil until a pass gives a name
	ownSig       *types.FuncType // a type that was made for this function, and so can change in place
	inlineDepth  int
	lastSuffix   int
	folder       fold.Folder
	memos        []memo
	newMetadata  []metadata.Definition
	inlinedNodes []metadata.Definition // new too, but of no use to any other function
	watcher      func(*Inst)
	view         irx.View
}

// Size is a measure of the work that the body makes. It takes no time.
func (f *Func) Size() int {
	if f.isOpen {
		return f.NumValues()
	}
	return f.size
}

// Name returns the function's name, or its number if it has none.
func (f *Func) Name() string {
	if f.IR.IsUnnamed() {
		return strconv.FormatInt(f.IR.GlobalID, 10)
	}
	return f.IR.GlobalName
}

// HasAttr reports whether the function has an attribute.
func (f *Func) HasAttr(name string) bool { return irx.HasAttr(f.IR.FuncAttrs, name) }

// Entry returns the first block.
func (f *Func) Entry() *Block { return f.first }

// Blocks yields the blocks in order. The caller may erase blocks as it goes.
// It does not meet those that it adds straight after the current one.
func (f *Func) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b, next := f.first, (*Block)(nil); b != nil; b = next {
			next = b.next
			if b.fn != nil && !yield(b) {
				return
			}
		}
	}
}

// Insts yields the instructions of all blocks, as Block.Insts does.
func (f *Func) Insts() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for b := range f.Blocks() {
			for i := range b.Insts() {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// Find returns the instructions that have one of the opcodes, in order. Being
// a list, it stays good whatever is edited; see Inst.IsErased.
func (f *Func) Find(codes ...op.Code) []*Inst { return f.AppendFound(nil, codes...) }

// AppendFound is Find into a slice that the caller supplies.
func (f *Func) AppendFound(found []*Inst, codes ...op.Code) []*Inst {
	if !slices.ContainsFunc(codes, f.MayHave) {
		return found
	}
	var wanted [op.NumCodes]bool
	for _, code := range codes {
		wanted[code] = true
	}
	for i := range f.Insts() {
		if wanted[i.op] {
			found = append(found, i)
		}
	}
	return found
}

// MayHave is false only if no instruction has this opcode. It takes no time.
func (f *Func) MayHave(code op.Code) bool { return f.opcodes[code] }

// NumValues is above the ID of every instruction and parameter.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks is above the ID of every block.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// Edits returns a number that grows with every change.
func (f *Func) Edits() int { return f.edits }

// FlowEdits returns a number that grows with every change to blocks and edges.
func (f *Func) FlowEdits() int { return f.flowEdits }

// Touch records a change that was made to f.IR directly.
func (f *Func) Touch() { f.edits++ }

func (f *Func) touchFlow() { f.edits, f.flowEdits = f.edits+1, f.flowEdits+1 }

// Watch has notify called for each instruction that is added or changed. nil ends that.
func (f *Func) Watch(notify func(*Inst)) { f.watcher = notify }

type memo struct {
	stamp  int
	result any // a pointer, whose type is the key
}

// Memo returns the analysis of type T that was last computed for f, if the
// stamp (Edits or FlowEdits, as a rule) is still the same, or else a new one.
func Memo[T any](f *Func, stamp int, compute func(*Func) *T) *T {
	for n, m := range f.memos {
		if result, ok := m.result.(*T); ok {
			if m.stamp == stamp {
				return result
			}
			f.memos = slices.Delete(f.memos, n, n+1)
			break
		}
	}
	result := compute(f)
	f.memos = append(f.memos, memo{stamp, result})
	return result
}

// Folder returns the constant folder that suits the function's treatment of floats.
func (f *Func) Folder() fold.Folder {
	if f.folder.Layout == nil {
		f.folder.Layout = f.Module.Target.Layout
		for a := range irx.Attrs(f.IR.FuncAttrs) {
			if strings.HasPrefix(a.Name, "denormal") && a.Args != "ieee" && a.Args != "ieee,ieee" {
				f.folder.FlushesSubnormals = true
			}
		}
	}
	return f.folder
}

// rename gives a local a name, followed by a number if it is taken, as LLVM does.
func (f *Func) rename(own *string, name string) {
	if name == *own {
		return
	}
	if f.names == nil {
		f.collectNames()
	}
	delete(f.names, *own)
	*own = name
	for name != "" && f.names[*own] {
		f.lastSuffix++
		*own = name + strconv.Itoa(f.lastSuffix)
	}
	f.names[*own] = true
	f.edits++
}

func (f *Func) collectNames() {
	f.names = map[string]bool{}
	for _, p := range f.Params {
		f.names[p.Name()] = true
	}
	for b := range f.Blocks() {
		f.names[b.Name()] = true
		for i := range b.Insts() {
			if name := i.Name(); name != "" {
				f.names[name] = true
			}
		}
	}
}

// Param is a parameter of a function.
type Param struct {
	def
	IR *ir.Param

	fn    *Func
	index int32
}

// Type implements value.Value.
func (p *Param) Type() types.Type { return p.IR.Typ }

// Name returns the parameter's name, or "".
func (p *Param) Name() string { return p.IR.LocalName }

// Index returns the parameter's position, from 0.
func (p *Param) Index() int { return int(p.index) }
