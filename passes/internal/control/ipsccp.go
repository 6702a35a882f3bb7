package control

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var ipsccpPass = &pass.Pass{
	Name: "ipsccp",
	Doc: "Carries constants across calls: into the parameters of functions whose callers are all known, " +
		"and out of results. It runs sccp wherever one arrives, and removes the parameters that are left unused.",
	Rules: []*pass.Rule{
		constantParameter, constantResult, unusedParameter, constantValue, constantChoice, eraseUnreachable,
	},
	Module:    propagateAcrossCalls,
	KeepsOpen: true,
}

var (
	constantParameter = &pass.Rule{
		Name:     "constant-parameter",
		Identity: "f(x) => f(C)",
		When: "Every caller is known and passes C, or x itself. The parameter is no copy made for the call, " +
			"and no pointer of a function that may touch only its arguments' memory.",
	}
	constantResult = &pass.Rule{
		Name:     "constant-result",
		Identity: "x = f() => f(); x = C",
		When:     "Every return gives C, and the linker cannot choose another body.",
	}
	unusedParameter = &pass.Rule{
		Name:     "unused-parameter",
		Identity: "f(x, unused) => f(x)",
		When: "f is internal and not variadic, every caller is known, no musttail call ties its type to another, " +
			"and nothing names its parameters by position.",
	}
)

func propagateAcrossCalls(c *pass.Context, m *edit.Module) {
	nodes := callgraph.Of(m).PostOrder()
	for _, node := range slices.Backward(nodes) {
		if isChangeable(node) && bindParameters(c, node) {
			propagate(c, node.Func)
		}
	}
	learned := map[*edit.Func]bool{}
	for _, node := range nodes {
		if learned[node.Func] {
			propagate(c, node.Func)
		}
		forwardResult(c, node, learned)
	}
	for _, node := range nodes {
		if isChangeable(node) {
			removeUnusedParameters(c, node)
		}
	}
}

// isChangeable reports whether every call of a function can be seen,
// and changed with it. It forgets those that are gone.
func isChangeable(node *callgraph.Node) bool {
	node.Callers = slices.DeleteFunc(node.Callers, (*edit.Inst).IsErased)
	return node.IsInternal() && !node.HasUnseenCallers(false) && len(node.Callers) > 0 && !node.HasAttr("optnone") &&
		!node.HasAttr("naked") && node.Module.Target.IGC.Functions == nil
}

// copying lists the attributes under which a parameter is not simply the value that was passed.
var copying = []string{"byval", "inalloca", "preallocated", "swifterror"}

func hasAny(p *edit.Param, names []string) bool {
	for attr := range irx.Attrs(p.IR.Attrs) {
		if slices.Contains(names, attr.Name) {
			return true
		}
	}
	return false
}

func bindParameters(c *pass.Context, node *callgraph.Node) (isBound bool) {
	for _, p := range node.Params {
		var common edit.Value
		for _, call := range node.Callers {
			switch arg := call.Operand(p.Index()); {
			case arg == edit.Value(p):
			case common == nil:
				common = arg
			case !irx.Same(common, arg):
				common = p
			}
			if common != nil && !irx.IsConstant(common) {
				break
			}
		}
		if common == nil || !isMovable(common) || p.NumUses() == 0 || hasAny(p, copying) || isOnlyWayIn(node, common) {
			continue
		}
		if c.BeginIn(constantParameter, node.Func) {
			p.ReplaceUses(common)
			isBound = true
		}
	}
	return isBound
}

// isOnlyWayIn reports whether a function may do more through an argument than to memory that it names itself.
func isOnlyWayIn(node *callgraph.Node, arg edit.Value) bool {
	space, isPointer := irx.Space(arg.Type())
	if !isPointer || irx.IsZero(arg) && space == 0 && !node.HasAttr("null_pointer_is_valid") {
		return false
	}
	return slices.ContainsFunc(node.Callers, func(call *edit.Inst) bool {
		e := call.Effects()
		return e.Any(known.ReadsArgs) && !e.Any(known.ReadsOther) ||
			e.Any(known.WritesArgs) && !e.Any(known.WritesOther)
	})
}

// isMovable reports whether a value is a constant that means the same in any function.
func isMovable(v edit.Value) bool {
	c, ok := v.(constant.Constant)
	return ok && !irx.Contains(c, func(part constant.Constant) bool {
		if alias, isAlias := part.(*ir.Alias); isAlias {
			return alias.TLSModel != enum.TLSModelNone
		}
		global, isVariable := part.(*ir.Global)
		// On a GPU, shared memory is laid out for each kernel, and naming it from a helper costs a table.
		return isVariable && (global.TLSModel != enum.TLSModelNone || global.AddrSpace != 0 && !global.Immutable)
	})
}

func forwardResult(c *pass.Context, node *callgraph.Node, learned map[*edit.Func]bool) {
	if types.IsVoid(node.IR.Sig.RetType) || len(node.Callers) == 0 || !node.IsExact() ||
		node.HasAttr("optnone") || node.HasAttr("naked") {
		return
	}
	var common edit.Value
	for b := range node.Blocks() {
		if end := b.Terminator(); end.Op() == op.Ret {
			if !isMovable(end.Operand(0)) || common != nil && !irx.Same(common, end.Operand(0)) {
				return
			}
			common = end.Operand(0)
		}
	}
	if common == nil || slices.ContainsFunc(node.Find(op.Call), isGuard) {
		return
	}
	for _, call := range node.Callers {
		if call.IsErased() || call.NumUses() == 0 || call.Func().HasAttr("optnone") {
			continue
		}
		if !isSureTail(call) && !call.HasBundles() && c.Begin(constantResult, call) {
			call.ReplaceUses(common)
			learned[call.Func()] = true
		}
	}
}

// placed lists the attributes that give a parameter a role in the calling convention.
var placed = []string{"inalloca", "preallocated", "swifterror", "swiftself", "swiftasync", "nest"}

func removeUnusedParameters(c *pass.Context, node *callgraph.Node) {
	isUnused := func(p *edit.Param) bool { return p.NumUses() == 0 }
	isPlaced := func(p *edit.Param) bool { return hasAny(p, placed) }
	if !slices.ContainsFunc(node.Params, isUnused) || slices.ContainsFunc(node.Params, isPlaced) || node.HasFixedParams() ||
		!c.BeginIn(unusedParameter, node.Func) {
		return
	}
	unused := make([]bool, len(node.Params))
	for n, p := range node.Params {
		unused[n] = isUnused(p)
	}
	chosen := func(n int) bool { return unused[n] }
	node.RemoveParams(chosen)
	for _, call := range node.Callers {
		call.RemoveArgs(chosen)
	}
}

// isGuard reports whether a call may deoptimize, after which its function returns whatever the runtime computes.
func isGuard(call *edit.Inst) bool {
	return call.Direct() != nil && call.Direct().GlobalName == "llvm.experimental.guard"
}
