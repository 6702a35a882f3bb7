package cleanup

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/pass"
)

var dcePass = &pass.Pass{
	Name: "dce",
	Doc: "Erases instructions that nothing observable depends on, including phis that " +
		"only feed each other round a loop.",
	Rules: []*pass.Rule{deadInstruction},
	Func:  eraseDeadCode,
}

var deadInstruction = &pass.Rule{
	Name:     "dead-instruction",
	Identity: "unused x => nothing",
	When:     "x writes no memory and always returns.",
}

func eraseDeadCode(c *pass.Context, f *edit.Func) {
	live := findLive(f)
	var dead []*edit.Inst
	for i := range f.Insts() {
		if !live[i.ID()] {
			dead = append(dead, i)
		}
	}
	for _, i := range slices.Backward(dead) {
		if !c.Begin(deadInstruction, i) {
			return
		}
		if i.NumUses() > 0 { // by other dead code, round a loop
			i.Replace(irx.Undef(i.Type()))
		} else {
			i.Erase()
		}
	}
}

// findLive marks, by ID, the instructions that must stay and all that they use.
func findLive(f *edit.Func) []bool {
	live := make([]bool, f.NumValues())
	var work []*edit.Inst
	keep := func(root *edit.Inst) {
		live[root.ID()] = true
		work = append(work, root)
		for len(work) > 0 {
			i := work[len(work)-1]
			work = work[:len(work)-1]
			for _, operand := range i.Operands() {
				if def, ok := operand.(*edit.Inst); ok && !live[def.ID()] {
					live[def.ID()] = true
					work = append(work, def)
				}
			}
		}
	}
	// The unused go first: they keep most calls alive, whose effects are slow to find.
	for _, used := range []bool{false, true} {
		for root := range f.Insts() {
			if !live[root.ID()] && (used || root.NumUses() == 0) && !root.IsRemovable() {
				keep(root)
			}
		}
	}
	return live
}
