package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var lowerArgumentsPass = &pass.Pass{
	Name: "igc-lower-gp-arg",
	Doc: "Gives a generic parameter the address space that every caller casts its argument from, callers first, and " +
		"resolves the function's body. Unlike IGC it keeps the attributes of calls, and leaves alone byval " +
		"parameters, functions whose address is taken and, without -whole-program, those that other modules can call.",
	Rules:     []*pass.Rule{narrowParameter},
	Module:    lowerArguments,
	KeepsOpen: true,
}

var narrowParameter = &pass.Rule{
	Name:     "narrow-parameter",
	Identity: "f(generic p) at every call => f(p)",
	When:     "All calls of f are known and direct, and each passes a cast from the same space, or null.",
}

func lowerArguments(c *pass.Context, m *edit.Module) {
	s := spacesOn(c.Target)
	var retyped []*ir.Func
	for _, node := range slices.Backward(callgraph.Of(m).PostOrder()) {
		edits := node.Edits()
		for n, p := range node.Params {
			if p.NumUses() == 0 || !s.takesAnySpace(node.Func, p) {
				continue
			}
			view, passed := evidentIn(node.Func, node.Callers, n)
			space, ok := view.spaceOfParam(node.Func, passed)
			if ok && (node.Edits() != edits || mayRetype(c, narrowParameter, node)) && c.BeginIn(narrowParameter, node.Func) {
				view.narrowParam(node.Func, p, space)
			}
		}
		if node.Edits() != edits {
			for _, call := range node.Callers {
				s.redirect(call, node.Func)
			}
			resolveQuietly(node.Func)
			retyped = append(retyped, node.IR)
		}
	}
	target.Relist(m.IR, retyped)
}

// evidentIn returns the evident origin of operand n in all of some instructions, and the view that it belongs to.
func evidentIn(f *edit.Func, users []*edit.Inst, n int) (view spaces, all origin) {
	pointers := make([]edit.Value, len(users))
	for k, user := range users {
		pointers[k] = user.Operand(n)
	}
	view = viewFor(f, pointers...)
	for _, pointer := range pointers {
		all |= view.evident(pointer)
	}
	return view, all
}

// mayRetype reports whether a function that has callers can change its type, and otherwise says why not.
func mayRetype(c *pass.Context, rule *pass.Rule, node *callgraph.Node) bool {
	why := fixedInPlace(node, c.WholeProgram)
	if why != "" {
		c.Missed(rule, node.Callers[0], "%s keeps its type: %s", node.IR.Ident(), why)
	}
	return why == ""
}
