package target

import "github.com/llir/llvm/ir"

// Stack says what private memory costs. Sizes are in bytes. The zero value is for a target
// whose own compiler does best: a CPU's stack is cached, and Intel's GPUs can index their registers.
type Stack struct {
	// Registers is how many more of 32 bits a function may take to keep data off the stack.
	Registers int64
	// LargestInRegisters is the size past which an object stays on the stack.
	LargestInRegisters int64
	// AccessBytes is what one access to the stack moves, as a rule.
	AccessBytes int64
	// Tables is the memory for constants that each lane indexes in its own way. NVIDIA's constant cache would
	// serialize that.
	Tables Memory
	// BytewiseFill and BytewiseCopy are the lengths, or 0, from which llc-22 makes
	// a loop over single bytes of a memset and of a memcpy.
	BytewiseFill, BytewiseCopy int64
}

// HasSlowStack reports whether it pays to keep data off the stack, and the layout is that of such targets.
func (t *Target) HasSlowStack() bool { return rows[t.Family].stack.Registers > 0 && t.LittleEndian }

// StackOf returns the costs in one function.
func (t *Target) StackOf(f *ir.Func) Stack {
	stack := rows[t.Family].stack
	if t.Family == AMD {
		stack.AccessBytes = t.processorOf(f).privateBytes
	}
	return stack
}
