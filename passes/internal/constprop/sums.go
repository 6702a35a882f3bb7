package constprop

import (
	"cmp"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var gatherAddends = &pass.Rule{
	Name:     "gather-addends",
	Identity: "a[((x + C) + y) + D] => a[(x + y) + (C + D)]",
	When: "The option -override-enable-simplify-gep is on. The variables keep their order, and the adds lose their " +
		"flags. Each add is visited once, where IGC takes exponential time on shared sums.",
}

// sums holds the adds that have been visited. Unless it was replaced, each is
// x + y or x + C, with no constant left in x or y.
type sums struct{ visited map[*edit.Inst]bool }

func (s *sums) gatherIndices(c *pass.Context, gep *edit.Inst) {
	if s.visited == nil {
		s.visited = map[*edit.Inst]bool{}
	}
	var path []*edit.Inst // a depth-first search, each add above its user
	descend := func(i *edit.Inst) bool {
		for _, operand := range i.Operands() {
			if add := edit.As(operand, op.Add); add != nil && !s.visited[add] {
				s.visited[add] = true
				path = append(path, add)
				return true
			}
		}
		return false
	}
	for len(path) > 0 || descend(gep) {
		if add := path[len(path)-1]; !descend(add) {
			path = path[:len(path)-1]
			s.gather(c, add)
		}
	}
}

// split returns the variable and the constant part of an operand. Either may be nil.
func split(v edit.Value) (variable, number edit.Value) {
	if _, isNumber := irx.IntOf(v); isNumber {
		return nil, v
	}
	if add := edit.As(v, op.Add); add != nil {
		if _, isNumber := irx.IntOf(add.Operand(1)); isNumber {
			return add.Operand(0), add.Operand(1)
		}
	}
	return v, nil
}

// gather moves the constants of both operands to the end. The old add is left for dce.
func (s *sums) gather(c *pass.Context, add *edit.Inst) {
	x, first := split(add.Operand(0))
	y, second := split(add.Operand(1))
	if first == nil && (second == nil || y == nil) || !c.Begin(gatherAddends, add) {
		return
	}
	b := edit.Before(add)
	plus := func(x, y edit.Value) edit.Value {
		if x == nil || y == nil {
			return cmp.Or(x, y)
		}
		sum := b.Binary(op.Add, x, y)
		if i, ok := sum.(*edit.Inst); ok {
			s.visited[i] = true
		}
		return sum
	}
	add.ReplaceUses(plus(plus(x, y), plus(first, second)))
}
