package cleanup

import (
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var mem2RegPass = &pass.Pass{
	Name: "mem2reg",
	Doc: "Turns the stack variables of unoptimized code into values and phis, so that other passes can follow them. " +
		"Unlike LLVM's pass of this name it also sees through the casts to generic that clang gives each variable on amdgcn.",
	Rules: []*pass.Rule{promoteVariable},
	Func:  promoteVariables,
	Only:  []op.Code{op.Alloca},
}

var promoteVariable = &pass.Rule{
	Name:     "promote-variable",
	Identity: "p = alloca T; store x, p; load p => x",
	When:     "The alloca is in the entry block, and is only loaded and stored as a whole T, neither volatile nor atomic.",
}

func promoteVariables(c *pass.Context, f *edit.Func) {
	// Once a variable that held the address of another is gone, that one may follow.
	const maxRounds = 8
	promoter := pass.Scratch[ssa.Promoter](c)
	for range maxRounds {
		edits := f.Edits()
		for i := range f.Entry().Insts() {
			if promoter.Accepts(i) && c.Begin(promoteVariable, i) {
				promoter.Promote()
			}
		}
		if f.Edits() == edits {
			return
		}
	}
}
