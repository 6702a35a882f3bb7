package memory

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	forwardToLoad = &pass.Rule{
		Name:     "forward-to-load",
		Identity: "load p => the value that was last stored, loaded or filled in there, or a phi of those",
		When:     "On every path, one such access holds all its bytes, and nothing after that may write them.",
	}
	completeLoad = &pass.Rule{
		Name:     "complete-load",
		Identity: "load p, known on all edges but one => load p on that edge; phi",
		When:     "The start of its block is sure to lead to the load, and the edge does not go round a loop.",
	}
)

const (
	mostSteps = 128 // events and blocks that one search passes
	mostEdges = 8   // into a block where values are merged
)

// loadSearch follows loads back. Its buffers last from one function to the next.
type loadSearch struct {
	*pass.Context
	timeline
	seen    map[neighbourhood]bool
	visited []int32 // by block ID, the last round that came there
	round   int32
	budget  int
	work    []*edit.Block
	sources []source
}

// source is an access that shows what a load will find.
type source struct {
	access *edit.Inst
	offset int64 // of the load within it
	// filled is the constant that a transfer left there, or nil for a load or store.
	filled edit.Value
}

// query is a load, at the address that it has on some path.
type query struct {
	load     *edit.Inst
	location alias.Location
	origin   *edit.Block
}

func (s *loadSearch) reset(c *pass.Context, f *edit.Func) {
	s.Context = c
	s.timeline.reset(f)
	s.seen = map[neighbourhood]bool{}
	s.visited = append(s.visited[:0], make([]int32, f.NumBlocks())...)
	s.round = 0
}

// passWriter notes a store or transfer that later loads may want. s may be nil.
func (s *loadSearch) passWriter(i *edit.Inst) {
	if s == nil || s.eventOf(i) == nil {
		return
	}
	if l := s.locate(s.eventOf(i)); l != nil {
		s.seen[neighbourhoodOf(l)] = true
	}
}

// replace reports whether it has replaced a simple load. s may be nil.
func (s *loadSearch) replace(load *edit.Inst) bool {
	if s == nil || s.eventOf(load) == nil || irx.IsTokenLike(load.Type()) {
		return false
	}
	e := s.eventOf(load)
	e.location = s.analysis().Of(load) // afresh: as the source of another load it may have lost its type tag
	q := query{load: load, location: e.location}
	near := neighbourhoodOf(&q.location)
	isFamiliar := s.seen[near] || s.seen[neighbourhood{near.anchor, anyLine}]
	s.seen[near] = true
	b := load.Block()
	phi := edit.As(q.location.Base, op.Phi)
	if !isFamiliar && (phi == nil || phi.Block() != b) && !s.order.IsHeader(b) {
		return false
	}
	s.budget = mostSteps
	s.sources = s.sources[:0]
	isOpen, ok := s.scan(s.before(load), &q)
	switch {
	case !ok:
		return false
	case isOpen:
		return s.replaceAcrossEdges(q)
	case !s.Begin(forwardToLoad, load):
		return false
	}
	load.Replace(s.sources[0].value(load, load))
	return true
}

// scan goes back through some events. It adds the source that it finds, or reports that
// the way is still open, or fails where the location may have been written.
func (s *loadSearch) scan(events []event, q *query) (isOpen, ok bool) {
	for n := len(events) - 1; n >= 0; n-- {
		e := &events[n]
		if e.IsErased() {
			continue
		}
		s.budget--
		if s.budget < 0 {
			return false, false
		}
		l := s.locate(e)
		if l != nil && s.addSource(e.Inst, l, q) {
			return false, true
		}
		switch {
		case !e.effects.Any(known.Writes|known.Synchronizes) || q.location.IsReadOnly():
		case l != nil && s.aliases.Overlap(l, &q.location), l == nil && s.aliases.MayWrite(e.Inst, &q.location):
			return false, false
		}
	}
	return true, true
}

func (s *loadSearch) addSource(access *edit.Inst, l *alias.Location, q *query) bool {
	offset, ok := covers(l, &q.location)
	if !ok {
		return false
	}
	found := source{access: access, offset: offset}
	t := q.load.Type()
	switch transfer, isTransfer := pun.TransferOf(access); {
	case isTransfer && transfer.IsFill:
		found.filled = pun.Repeat(s.f, t, access.Operand(1))
		ok = found.filled != nil
	case isTransfer:
		found.filled = simplify.LoadAt(q.load, access.Operand(1), offset)
		ok = found.filled != nil
	default: // a pointer that went through an integer would hide where it points
		held := access.ElemType()
		ok = pun.CanTakeApart(s.Target, held, t, offset) &&
			(!types.IsPointer(t) || irx.CanCast(op.BitCast, held, t) || !s.Target.IsGPU())
		ok = ok && (access.Op() == op.Store || !spreadsPoison(s.Target, access, t, offset) &&
			!promisesMore(access, q.load)) // which the addresses worked out so far may rest on
	}
	if ok {
		s.sources = append(s.sources, found)
	}
	return ok
}

// spreadsPoison reports whether a lane of some part of a load could be poison because of the bytes beside it.
func spreadsPoison(on *target.Target, load *edit.Inst, part types.Type, offset int64) bool {
	if irx.Equal(load.Type(), part) || load.Attachment("noundef") != nil {
		return false
	}
	return splitsLane(on, load.Type(), offset, on.StoreSize(irx.Scalar(part)))
}

// splitsLane reports whether some bytes of a value start or end inside a lane, which is poison as a whole or not at all.
func splitsLane(on *target.Target, whole types.Type, offset, size int64) bool {
	lane := max(on.StoreSize(irx.Scalar(whole)), 1)
	return offset%lane != 0 || size%lane != 0
}

// value builds, in front of an instruction, what the source gives a load.
func (from source) value(load, at *edit.Inst) edit.Value {
	if from.filled != nil {
		return from.filled
	}
	weaken(from.access, load)
	return pun.Extract(edit.Before(at).At(load), valueOf(from.access), from.offset, load.Type())
}

// arrival is what a search found on one edge into the block of a load.
type arrival struct {
	pred    *edit.Block
	sources []source // none if the value is not known there
}

func (s *loadSearch) replaceAcrossEdges(q query) bool {
	b := q.load.Block()
	if len(b.Preds()) == 0 || len(b.Preds()) > mostEdges {
		return false
	}
	var room [mostEdges]arrival
	arrivals := room[:0]
	var missing *edit.Block
	for _, pred := range b.Preds() {
		along, ok := s.translate(q, pred)
		if !ok {
			return false
		}
		start := len(s.sources)
		if !s.search(pred, &along) {
			if missing != nil || !s.canComplete(q.load, pred) {
				return false
			}
			missing = pred
			s.sources = s.sources[:start]
		}
		arrivals = append(arrivals, arrival{pred, s.sources[start:]})
	}
	if missing == nil && !s.Begin(forwardToLoad, q.load) || missing != nil && !s.Begin(completeLoad, q.load) {
		return false
	}
	q.load.Replace(merge(q.load, arrivals))
	return true
}

// translate returns the query as it stands at the end of a predecessor.
func (s *loadSearch) translate(q query, pred *edit.Block) (query, bool) {
	b := q.load.Block()
	q.origin = s.origin(q.load.Address(), addressDepth)
	if q.origin != b {
		return q, true
	}
	base, offset := address.Fixed(s.f, q.load.Address())
	phi := edit.As(base, op.Phi)
	if phi == nil || phi.Block() != b {
		return q, false
	}
	incoming := phi.Incoming(pred)
	q.location = s.aliases.Moved(q.location, incoming, offset)
	q.origin = s.origin(incoming, addressDepth)
	return q, true
}

// search reports whether every path back from the end of a block meets a source, and adds those.
func (s *loadSearch) search(start *edit.Block, q *query) bool {
	s.round++
	s.work = append(s.work[:0], start)
	found := len(s.sources)
	for len(s.work) > 0 {
		b := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		s.budget--
		if s.order.Position(b) == 0 || s.budget < 0 {
			return false
		}
		if s.visited[b.ID()] == s.round {
			continue
		}
		s.visited[b.ID()] = s.round
		isOpen, ok := s.scan(s.within(b), q)
		if !ok || isOpen && (b == q.origin || len(b.Preds()) == 0 || len(b.Preds()) > mostEdges) {
			return false
		}
		if isOpen {
			s.work = append(s.work, b.Preds()...)
		}
	}
	return len(s.sources) > found
}

func (s *loadSearch) canComplete(load *edit.Inst, pred *edit.Block) bool {
	b := load.Block()
	end := pred.Terminator()
	position := s.order.Position(pred)
	mayLeave := func(e event) bool { return e.effects.Any(known.Leaves) }
	return len(b.Preds()) > 1 && position > 0 && position < s.order.Position(b) &&
		(end.Op() == op.Br || cfg.IsChoice(end)) &&
		!slices.ContainsFunc(s.before(load), mayLeave)
}

// merge builds the value of a load from what arrives on each edge.
func merge(load *edit.Inst, arrivals []arrival) edit.Value {
	first := arrivals[0].sources
	isOther := func(a arrival) bool { return len(a.sources) != 1 || a.sources[0] != first[0] }
	if len(first) == 1 && !slices.ContainsFunc(arrivals, isOther) {
		return first[0].value(load, load)
	}
	b := load.Block()
	phi := edit.AfterPhis(b).At(load).Phi(load.Type())
	for _, a := range arrivals {
		switch earlier := phi.Incoming(a.pred); {
		case earlier != nil:
			phi.AddIncoming(earlier, a.pred)
		case len(a.sources) == 0:
			v := loadOnEdge(load, a.pred, phi)
			phi.AddIncoming(v, v.Block())
		default:
			values := map[*edit.Block]edit.Value{}
			for _, from := range a.sources {
				values[from.access.Block()] = from.value(load, from.access.Block().Terminator())
			}
			phi.AddIncoming(valueAtEnd(a.pred, values, load.Type()), a.pred)
		}
	}
	return cmp.Or[edit.Value](simplify.Inst(phi), phi)
}

// valueAtEnd returns what a block hands on, given what some blocks do. It adds the phis in between.
func valueAtEnd(b *edit.Block, values map[*edit.Block]edit.Value, t types.Type) edit.Value {
	if len(values) == 1 {
		for _, only := range values { // which then lies on every path
			return only
		}
	}
	if values[b] != nil {
		return values[b]
	}
	if pred := b.SolePred(); pred != nil {
		return valueAtEnd(pred, values, t)
	}
	phi := b.NewPhi(t)
	values[b] = phi
	for _, pred := range b.Preds() {
		phi.AddIncoming(valueAtEnd(pred, values, t), pred)
	}
	return phi
}

// loadOnEdge copies a load onto the edge from a predecessor, which it
// splits if need be. The phi still lacks that entry.
func loadOnEdge(load *edit.Inst, pred *edit.Block, unfinished *edit.Inst) *edit.Inst {
	b := load.Block()
	if end := pred.Terminator(); end.Op() != op.Br {
		unfinished.AddIncoming(load, pred) // for the split to find
		pred = end.SplitEdge(slices.Index(end.Targets(), b), "")
		unfinished.RemoveIncoming(unfinished.NumOperands() - 1)
	}
	builder := edit.AtEnd(pred)
	var translate func(v edit.Value) edit.Value
	translate = func(v edit.Value) edit.Value {
		switch i, ok := v.(*edit.Inst); {
		case !ok || i.Block() != b:
			return v
		case i.IsPhi():
			return i.Incoming(pred)
		default:
			return builder.Copy(i, translate)
		}
	}
	return translate(load).(*edit.Inst)
}
