package edit

import (
	"slices"
	"sync"

	"github.com/llopt/llopt/pkg/op"
)

// Touching new memory is a large part of a run's time, so nodes are used again: within
// a function once the pass that erased them is over, and by other functions after that.

// spareNodes holds lists of nodes, linked by next, that no function has a use for.
type spareNodes struct {
	mutex sync.Mutex
	lists []*Inst
}

func (s *spareNodes) put(list *Inst) {
	if list != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.lists = append(s.lists, list)
	}
}

// take returns a list, which is a new one of about so many nodes if there is none.
func (s *spareNodes) take(expected int) *Inst {
	s.mutex.Lock()
	if last := len(s.lists) - 1; last >= 0 {
		list := s.lists[last]
		s.lists = s.lists[:last]
		s.mutex.Unlock()
		return list
	}
	s.mutex.Unlock()
	const least, most = 15, 120 // the most is just within the largest size class of the allocator
	nodes := make([]Inst, min(max(expected, least), most))
	for n := range len(nodes) - 1 {
		nodes[n].next = &nodes[n+1]
	}
	return &nodes[0]
}

// takeNode returns a node with an ID, room for its operands and nothing else. About so many more will follow.
func (f *Func) takeNode(numOperands, expected int) *Inst {
	if f.free == nil {
		f.free = f.Module.spare.take(expected)
	}
	i := f.free
	f.free = i.next
	roomy := i.operands
	if i.typ != nil {
		*i = Inst{}
	}
	i.next = nil
	switch {
	case numOperands <= len(i.room):
		i.operands = i.room[:numOperands]
	case numOperands <= cap(roomy):
		i.operands = roomy[:numOperands]
		clear(i.operands)
	default:
		i.operands = make([]Use, numOperands)
	}
	for n := range i.operands {
		i.operands[n].user = i
	}
	i.id = f.numValues
	f.numValues++
	return i
}

// Settle is called between passes, when nothing refers to what was erased. It frees
// that for reuse, and gives out IDs anew if most of them are no longer in use.
func (f *Func) Settle() {
	for _, i := range slices.Backward(f.erased) {
		i.next = f.free
		f.free = i
	}
	f.numErased += int32(len(f.erased))
	f.erased = f.erased[:0]
	const slack = 16
	if 3*f.numErased > f.numValues+slack {
		f.renumber()
	}
}

func (f *Func) renumber() {
	f.numErased = 0
	f.numValues = 0
	f.numBlocks = 0
	f.opcodes = [op.NumCodes]bool{}
	f.memos = nil
	for _, p := range f.Params {
		p.id = f.numValues
		f.numValues++
	}
	for b := f.first; b != nil; b = b.next {
		b.id = f.numBlocks
		f.numBlocks++
		for i := b.first; i != nil; i = i.next {
			i.id = f.numValues
			f.numValues++
			f.opcodes[i.op] = f.opcodes[i.op] || !i.debug
		}
	}
}

// Forget frees the analyses that Memo keeps, and passes on the nodes that Settle freed.
func (f *Func) Forget() {
	f.memos = nil
	f.Module.spare.put(f.free)
	f.free = nil
}

func (f *Func) releaseNodes() {
	if !f.isOpen {
		return
	}
	for b := f.last; b != nil; b = b.prev {
		if b.last != nil {
			b.last.next = f.free
			f.free = b.first
		}
	}
	f.first = nil
	f.last = nil
	f.erased = nil
	f.numErased = 0
	f.Params = nil
	f.names = nil
	f.latest = nil
	f.Forget()
	f.isOpen = false
}
