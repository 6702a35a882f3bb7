package branch

import (
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var nanHandlingPass = &pass.Pass{
	Name: "NanHandling",
	Doc: "Keeps a stray NaN from taking the costly way. Intel's code generator makes a fast compare false on NaN, " +
		"so the false edge should neither repeat an outermost loop nor lead to much more code than the true edge. " +
		"The regkey SetBranchSwapThreshold says how many instructions more, counted over ten blocks.",
	Rules: []*pass.Rule{invertFastCompare, dropFastMath},
	Func:  handleNaNs,
}

var invertFastCompare = &pass.Rule{
	Name:     "invert-fast-compare",
	Identity: "br (fcmp fast p x, y), cheap, costly => br (fcmp fast !p x, y), costly, cheap",
	When:     "The compare has no other use.",
}

var dropFastMath = &pass.Rule{
	Name:     "drop-fast-math",
	Identity: "br (and (fcmp fast), (fcmp fast)), cheap, costly => the same without fast-math flags",
	When:     "Also for or.",
	Needs:    pass.Platform,
}

func handleNaNs(c *pass.Context, f *edit.Func) {
	if !f.MayHave(op.FCmp) {
		return
	}
	costs := pathCosts{threshold: c.Regkeys.Int(target.SetBranchSwapThreshold), sizes: map[*edit.Block]int{}}
	for b := range f.Blocks() {
		branch := b.Terminator()
		if branch.Op() != op.CondBr {
			continue
		}
		if test := edit.As(branch.Operand(0), op.FCmp); test != nil {
			if test.Flags().Has(op.Fast) && test.NumUses() == 1 && costs.favourTrue(b) && c.Begin(invertFastCompare, branch) {
				test.SetPred(test.Pred().Inverse())
				test.Redescribe("value", test, "DW_OP_constu", "1", "DW_OP_xor", "DW_OP_stack_value")
				branch.SwapArms()
			}
		} else if both := edit.As(branch.Operand(0), op.And, op.Or); both != nil {
			x := edit.As(both.Operand(0), op.FCmp)
			y := edit.As(both.Operand(1), op.FCmp)
			if x != nil && y != nil && x.Flags()|y.Flags() != 0 && costs.favourTrue(b) && c.Begin(dropFastMath, branch) {
				x.SetFlags(0)
				y.SetFlags(0)
			}
		}
	}
}

// pathCosts compares the two edges of branches.
type pathCosts struct {
	threshold int
	sizes     map[*edit.Block]int
	forest    *loops.Forest // swapping edges changes no loop
}

// favourTrue reports whether the true edge out of b is much the cheaper.
func (p *pathCosts) favourTrue(b *edit.Block) bool {
	if p.forest == nil {
		p.forest = loops.Of(b.Func())
	}
	repeats := func(target *edit.Block) bool {
		l := p.forest.HeadedBy(target)
		return l != nil && l.Parent == nil && l.Contains(b)
	}
	ifTrue, ifFalse := b.Succs()[0], b.Succs()[1]
	if repeats(ifTrue) || repeats(ifFalse) {
		return !repeats(ifTrue)
	}
	return p.ahead(ifFalse)-p.ahead(ifTrue) > p.threshold
}

// ahead counts the instructions in the first blocks that a depth-first walk meets, repeats included.
func (p *pathCosts) ahead(start *edit.Block) (total int) {
	blocksLeft := 10
	var walk func(*edit.Block)
	walk = func(b *edit.Block) {
		if p.sizes[b] == 0 {
			p.sizes[b] = b.Len()
		}
		total += p.sizes[b]
		blocksLeft--
		for _, succ := range b.Succs() {
			if blocksLeft == 0 {
				break
			}
			walk(succ)
		}
	}
	walk(start)
	return total
}
