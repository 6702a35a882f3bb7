package edit

import (
	"slices"
	"sync"
)

// chunkLength is the most nodes that an arena takes at a time, unless it is asked for more.
const chunkLength = 240 // of Inst, just within the largest size class of the allocator

// arena hands out the nodes of one function. Touching new memory is a large part
// of a run's time, so a function that is closed passes its nodes on to others.
type arena[Node Inst | Use] struct {
	free   []Node
	chunks [][]Node
	spare  *spareChunks[Node]
}

type spareChunks[Node Inst | Use] struct {
	mutex  sync.Mutex
	chunks [][]Node
}

// take returns n zero nodes. About so many more are expected to follow.
func (a *arena[Node]) take(n, expected int) []Node {
	if len(a.free) < n {
		a.free = a.spare.pop()
		if len(a.free) < n {
			a.free = make([]Node, max(n, min(expected, chunkLength)))
		}
		a.chunks = append(a.chunks, a.free)
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

func (s *spareChunks[Node]) pop() (chunk []Node) {
	s.mutex.Lock()
	if last := len(s.chunks) - 1; last >= 0 {
		chunk = s.chunks[last]
		s.chunks = s.chunks[:last]
	}
	s.mutex.Unlock()
	clear(chunk)
	return chunk
}

func (a *arena[Node]) release() {
	a.spare.mutex.Lock()
	defer a.spare.mutex.Unlock()
	for _, chunk := range a.chunks {
		a.spare.chunks = slices.AppendSeq(a.spare.chunks, slices.Chunk(chunk, chunkLength))
	}
	*a = arena[Node]{}
}

func (f *Func) releaseNodes() {
	if !f.isOpen {
		return
	}
	f.insts.release()
	f.uses.release()
	f.first = nil
	f.last = nil
	f.Params = nil
	f.names = nil
	f.latest = nil
	f.Forget()
	f.isOpen = false
}
