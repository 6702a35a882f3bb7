// Package pass defines passes as plain values, the visitor that hands
// instructions to their rules, and the driver that runs them.
package pass

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Pass is a transformation. With none of Func, Module and LLIR it is a visitor: each
// instruction is offered to its rules in turn, until one fires.
type Pass struct {
	Name    string
	Aliases []string
	// Variants are passes of the same name, each told apart by its Parameter.
	Variants  []*Pass
	Parameter string
	// Doc is one paragraph for the manual.
	Doc string
	// Rules lists every rewrite that the pass can make.
	Rules []*Rule
	// Revisit makes the visitor offer each new or changed instruction again,
	// until no rule fires. Otherwise it goes once over those that were there.
	Revisit bool

	// Func transforms one function, while others are transformed at the same
	// time. It is not called for a function marked optnone.
	Func func(c *Context, f *edit.Func)
	// Module transforms the whole module, alone. It must respect optnone itself.
	Module func(c *Context, m *edit.Module)
	// LLIR is Module for a pass that is written against llir's own structs.
	LLIR func(c *Context, m *ir.Module)

	// KeepsOpen says that Module reaches bodies only through package edit.
	// Otherwise they are all closed first, so that llir's structs are whole.
	KeepsOpen bool
	// BottomUp makes this function pass and those that follow it run on callees
	// before their callers. They may then ask Context.Finished for other bodies.
	BottomUp bool
	// Only, if not nil, lists opcodes without any of which a function gives Func nothing to do.
	Only []op.Code
	// Concerns, if not nil, is false for other such functions. It is asked before the body is opened.
	Concerns func(f *edit.Func) bool
	// IgnoresOptnone has Func called for a function marked optnone too.
	IgnoresOptnone bool
	// Converges says that a second run in a row would change nothing, so that the driver may skip it.
	Converges bool
}

// String returns what selects the pass in a list: its name, or as in opt, name<parameter>.
func (p *Pass) String() string {
	if p.Parameter == "" {
		return p.Name
	}
	return p.Name + "<" + p.Parameter + ">"
}

// IsModulePass reports whether the pass works on the whole module.
func (p *Pass) IsModulePass() bool { return p.Module != nil || p.LLIR != nil }

// Summary returns the first sentence of the pass's Doc.
func (p *Pass) Summary() string {
	sentence, _, cut := strings.Cut(strings.Join(strings.Fields(p.Doc), " "), ". ")
	if cut {
		sentence += "."
	}
	return sentence
}

// Rule is one rewrite: the unit of statistics, remarks, bisection and the manual.
type Rule struct {
	// Name is unique within the pass, in lower case with hyphens.
	Name string
	// Identity shows the rewrite, as in "x * 2^n => x << n".
	Identity string
	// When states its conditions in a sentence, if it has any.
	When string
	// Needs is the modes without which it never fires.
	Needs Mode
	// Relaxed states the liberty that it takes under -relaxed, if any.
	Relaxed string

	// On lists the opcodes that the visitor offers to Rewrite or Apply. A rule
	// with neither is carried out by its pass, which calls Context.Begin.
	On []op.Code
	// Rewrite returns the value that replaces i, or else nil having changed nothing.
	// It returns i itself if it changed i in place.
	Rewrite func(c *Context, i *edit.Inst) edit.Value
	// Apply makes its own changes and returns true, or else false having changed nothing.
	Apply func(c *Context, i *edit.Inst) bool
}

// Mode is a set of permissions that the user can give.
type Mode uint8

// The modes.
const (
	// Platform allows GenISA calls, and code that suits only Intel's code generator.
	Platform Mode = 1 << iota
	// Relaxed allows the liberties that IGC takes on purpose.
	Relaxed
	// WholeProgram says that only kernels are called from outside.
	WholeProgram
)

// String returns the flags that give the modes.
func (m Mode) String() string {
	var flags []string
	for i, flag := range []string{"-platform", "-relaxed", "-whole-program"} {
		if m>>i&1 != 0 {
			flags = append(flags, flag)
		}
	}
	return strings.Join(flags, " ")
}

// Settings are the user's choices that passes act on.
type Settings struct {
	// Platform is the Intel GPU to compile for. Without one the output stays portable.
	Platform target.Platform
	// Relaxed allows the liberties that IGC takes on purpose, such as ignoring NaNs.
	Relaxed bool
	// WholeProgram says that only kernels are called from outside the module.
	WholeProgram bool
	Regkeys      target.Regkeys
	// Level is the number in -O1, -O2 or -O3, which sets how far passes may grow the code, or 0.
	Level int
	// RemoveRedundantBlockReads is IGC's -remove-red-blockreads.
	RemoveRedundantBlockReads bool
	// AllowVector8LoadStore lets igc-memopt make accesses of eight words, as that parameter of IGC's MemOpt does.
	AllowVector8LoadStore bool
	// SimplifyGEP is IGC's -override-enable-simplify-gep.
	SimplifyGEP bool
}

func (s *Settings) modes() (m Mode) {
	for i, on := range []bool{s.Platform != "", s.Relaxed, s.WholeProgram} {
		if on {
			m |= 1 << i
		}
	}
	return m
}

// Validate reports a pass that is not put together properly.
func (p *Pass) Validate() error {
	if p.Name == "" || p.Func != nil && p.IsModulePass() || p.Module != nil && p.LLIR != nil {
		return errors.Errorf("pass %q needs a name, and at most one of Func, Module and LLIR", p.Name)
	}
	names := map[string]bool{"": true}
	for _, rule := range p.Rules {
		if names[rule.Name] {
			return errors.Errorf("pass %s has a rule whose name, %q, is empty or taken", p.Name, rule.Name)
		}
		names[rule.Name] = true
		if rule.Rewrite != nil && rule.Apply != nil || (rule.Rewrite != nil || rule.Apply != nil) != (len(rule.On) > 0) {
			return errors.Errorf("rule %s of pass %s needs On and one of Rewrite and Apply, or none of them", rule.Name, p.Name)
		}
	}
	return nil
}
