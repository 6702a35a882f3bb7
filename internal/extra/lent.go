package extra

import "github.com/llir/llvm/ir"

// lent ends the one block that a function has while its real body is elsewhere.
type lent struct {
	ir.TermUnreachable
	text func() string
}

// Lend returns the blocks for a function whose body an editor holds. They keep
// it a definition, and let it be printed: text gives the function as it stands.
func Lend(f *ir.Func, text func() string) []*ir.Block {
	all := &struct {
		list  [1]*ir.Block
		block ir.Block
		term  lent
	}{}
	all.term.text = text
	all.block = ir.Block{Parent: f, Term: &all.term}
	all.list[0] = &all.block
	return all.list[:]
}

// LentText returns the text of a function whose blocks came from Lend, and otherwise "".
func LentText(f *ir.Func) string {
	if len(f.Blocks) == 1 {
		if term, ok := f.Blocks[0].Term.(*lent); ok {
			return term.text()
		}
	}
	return ""
}
