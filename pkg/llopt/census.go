package llopt

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Census counts the code that the entries of a module reach by direct calls.
// The entries are its kernels, or all its functions if it has none.
type Census struct {
	Total Counts
	// Entries has the counts of each entry with all that it calls, in order.
	Entries []Counts
	// Funcs describes each function with a body, by itself, in order.
	Funcs []FuncCensus
}

// FuncCensus says where the slow accesses of one function are. Names have their @.
type FuncCensus struct {
	Name    string
	Callees []string
	Slow    []SlowAccess
}

// SlowAccess is an access to generic or private memory.
type SlowAccess struct {
	Memory target.Memory
	// Location is zero without debug information.
	Location irx.Location
}

// Counts measures some code.
type Counts struct {
	// Name is the entry's, with its @. It is empty in a total.
	Name string
	// Accesses counts loads, stores, atomics, masked accesses, and each side of a memcpy or its like.
	Instructions, Accesses int
	// Generic counts the accesses that go through a generic pointer, and Private those to the stack.
	Generic, Private int
}

type surveyed struct {
	Counts
	callees []*ir.Func
	slow    []SlowAccess
}

func takeCensus(m *ir.Module, t *target.Target) (census Census) {
	bodies := slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return len(f.Blocks) == 0 })
	own := map[*ir.Func]surveyed{}
	for _, f := range bodies {
		own[f] = survey(f, t)
		described := FuncCensus{Name: f.Ident(), Slow: own[f].slow}
		for _, callee := range own[f].callees {
			described.Callees = append(described.Callees, callee.Ident())
		}
		census.Funcs = append(census.Funcs, described)
	}
	isCalled := map[*ir.Func]bool{}
	for _, f := range bodies {
		for _, callee := range own[f].callees {
			isCalled[callee] = true
		}
	}
	if slices.ContainsFunc(bodies, t.IsKernel) {
		bodies = slices.DeleteFunc(bodies, func(f *ir.Func) bool { return !t.IsKernel(f) })
	}
	census.Total = reachedFrom(own, bodies)
	// Kernels that are made from one template tend to call the same functions.
	below := map[string]Counts{}
	for _, f := range bodies {
		var counts Counts
		if isCalled[f] {
			counts = reachedFrom(own, []*ir.Func{f})
		} else {
			key := namesOf(own[f].callees)
			if _, ok := below[key]; !ok {
				below[key] = reachedFrom(own, own[f].callees)
			}
			counts = below[key]
			counts.add(own[f].Counts)
		}
		counts.Name = f.Ident()
		census.Entries = append(census.Entries, counts)
	}
	return census
}

func (c *Counts) add(other Counts) {
	c.Instructions += other.Instructions
	c.Accesses += other.Accesses
	c.Generic += other.Generic
	c.Private += other.Private
}

// reachedFrom counts some functions and all that they call, each once.
func reachedFrom(own map[*ir.Func]surveyed, roots []*ir.Func) (sum Counts) {
	seen := map[*ir.Func]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if f := own[queue[0]]; !seen[queue[0]] {
			sum.add(f.Counts)
			seen[queue[0]] = true
			queue = append(queue, f.callees...)
		}
	}
	return sum
}

// namesOf returns a key for a set of functions.
func namesOf(funcs []*ir.Func) string {
	names := make([]string, len(funcs))
	for n, f := range funcs {
		names[n] = f.Ident()
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func survey(f *ir.Func, t *target.Target) (s surveyed) {
	var view irx.View
	access := func(address value.Value) {
		s.Accesses++
		memory := memoryAt(address, f, t)
		switch memory {
		case target.Generic:
			s.Generic++
		case target.Private:
			s.Private++
		default:
			return
		}
		s.slow = append(s.slow, SlowAccess{memory, irx.LocationOf(irx.Attachment(*view.Metadata, "dbg"))})
	}
	for _, b := range f.Blocks {
		for inst := range irx.Insts(b) {
			if irx.IsDebug(inst) {
				continue
			}
			s.Instructions++
			view.Decode(inst)
			if site, ok := irx.SiteOf(inst); ok && site.Direct() != nil {
				callee := site.Direct()
				if len(callee.Blocks) > 0 {
					s.callees = append(s.callees, callee)
				}
				for n, end := known.Of(callee).Addresses(); n < min(end, len(callee.Params)); n++ {
					access(view.Operand(n))
				}
			}
			switch view.Op {
			case op.Load, op.CmpXchg, op.AtomicRMW:
				access(view.Operand(0))
			case op.Store:
				access(view.Operand(1))
			}
		}
	}
	return s
}

// memoryAt returns what a pointer points into. NVIDIA's allocas, variables,
// by-value arguments and kernel arguments are generic only in the IR.
func memoryAt(pointer value.Value, f *ir.Func, t *target.Target) target.Memory {
	memory := t.Family.MemoryOf(pointer.Type())
	if memory != target.Generic || !t.Family.FollowsArguments() {
		return memory
	}
	switch root := soleRoot(pointer).(type) {
	case *ir.Global:
		return target.Global
	case *ir.InstAlloca:
		return target.Private
	case *ir.Param:
		return t.MemoryOfParam(f, root)
	}
	return memory
}

// soleRoot returns the one value that a pointer derives from by offsets, casts and choices, or nil.
func soleRoot(pointer value.Value) (root value.Value) {
	const limit = 32
	seen := []value.Value{pointer}
	visit := func(v value.Value) {
		if len(seen) <= limit && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
	}
	for n := 0; n < len(seen); n++ {
		switch v := seen[n].(type) {
		case *ir.InstGetElementPtr:
			visit(v.Src)
		case *ir.InstBitCast:
			visit(v.From)
		case *ir.InstSelect:
			visit(v.ValueTrue)
			visit(v.ValueFalse)
		case *ir.InstPhi:
			for _, incoming := range v.Incs[:min(len(v.Incs), limit)] {
				visit(incoming.X)
			}
		default:
			if root != nil {
				return nil
			}
			root = v
		}
	}
	if len(seen) > limit {
		return nil
	}
	return root
}
