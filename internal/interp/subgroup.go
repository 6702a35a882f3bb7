package interp

import (
	"iter"
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// meeting is a lane waiting at an operation across the subgroup.
type meeting struct {
	at    *inst
	value Value
	// values is filled in by lane, with nil for lanes that are elsewhere.
	values []Value
}

// runTogether runs each lane as a coroutine, up to its next meeting.
func runTogether(threads []*thread, f *Func) {
	resume := make([]func() (*meeting, bool), len(threads))
	for lane, t := range threads {
		next, stop := iter.Pull(func(yield func(*meeting) bool) {
			t.meet = yield
			t.start(f)
		})
		defer stop()
		resume[lane] = next
	}
	for meetings := make([]*meeting, len(threads)); ; {
		for lane := range threads {
			meetings[lane], _ = resume[lane]()
		}
		if !slices.ContainsFunc(meetings, func(m *meeting) bool { return m != nil }) {
			return
		}
		for lane, m := range meetings {
			for _, other := range meetings {
				switch {
				case m == nil:
				case other != nil && other.at == m.at:
					m.values = append(m.values, other.value)
				default:
					m.values = append(m.values, nil)
					threads[lane].setExcuse("the lanes of the subgroup diverge")
				}
			}
		}
	}
}

// gather returns the first argument of a call, in each lane that is at the same call.
func (f *frame) gather(i *inst) []Value {
	m := &meeting{at: i, value: slices.Clone(f.get(i.args[0]))}
	if f.meet == nil || !f.meet(m) {
		f.stop(Unsupported, "a subgroup that has broken up")
	}
	return m.values
}

// laneSources gives the lane that each shuffle reads, from the lane's own number and the other arguments.
var laneSources = map[*known.Func]func(lane uint64, args []uint64) uint64{
	known.WaveShuffleIndex:       func(_ uint64, args []uint64) uint64 { return args[0] },
	known.WaveBroadcast:          func(_ uint64, args []uint64) uint64 { return args[0] },
	known.WaveClusteredBroadcast: func(lane uint64, args []uint64) uint64 { return lane&-args[0] + args[1] },
	known.SIMDShuffleXor:         func(lane uint64, args []uint64) uint64 { return lane ^ args[0] },
	known.GradientX:              func(lane uint64, _ []uint64) uint64 { return lane&^3 | 1 },
	known.GradientY:              func(lane uint64, _ []uint64) uint64 { return lane&^3 | 2 },
	known.GradientXFine:          func(lane uint64, _ []uint64) uint64 { return lane | 1 },
	known.GradientYFine:          func(lane uint64, _ []uint64) uint64 { return lane | 2 },
}

func subgroupBuiltin(row *known.Func) builtin {
	switch {
	case row == known.WaveBallot:
		return (*frame).ballot
	case row == known.SIMDBlockRead:
		return (*frame).blockRead
	case laneSources[row] != nil:
		return (*frame).shuffle
	}
	return nil
}

func (f *frame) shuffle(i *inst) {
	values := f.gather(i)
	out := f.get(i.out)
	row := i.call.row
	var args []uint64
	settled := true
	for _, arg := range i.args[1:min(len(i.args), 3)] {
		x := f.get(arg)[0]
		args = append(args, x.Bits.Uint64())
		settled = settled && x.isPlain()
	}
	source := laneSources[row](uint64(f.laneID()), args)
	if !settled || source >= uint64(len(values)) || values[source] == nil {
		for n, l := range i.out.leaves {
			out[n] = f.poisonOf(f.undef(l.Width))
		}
		return
	}
	copy(out, values[source])
	if len(i.args) > 1 {
		return
	}
	// A gradient is the difference from the neighbour on the other side of the quad.
	near := source &^ 1
	if row == known.GradientY || row == known.GradientYFine {
		near = source &^ 2
	}
	kind := i.out.scalar().Kind
	for n := range values[near] {
		out[n] = f.apply(&function{eval: binary(op.FSub, 0), in: kind, out: kind}, out[n], values[near][n])
	}
}

func (f *frame) ballot(i *inst) {
	var votes uint64
	for lane, v := range f.gather(i) {
		if v != nil {
			votes |= f.decide(v[0]).Uint64() << lane
		}
	}
	f.get(i.out)[0] = number(arith.Uint(i.out.scalar().Width, votes))
}

// blockRead gives each lane its column of a block whose rows are as long as the subgroup.
func (f *frame) blockRead(i *inst) {
	l := i.out.scalar()
	out := f.get(i.out)
	element := &shape{leaves: []leaf{l}, size: l.bytes()}
	size := int64(f.subgroupSize)
	block := f.reach(f.get(i.args[0])[0], i.args[0].scalar().space, size*int64(len(out))*l.bytes(), 1)
	for n := range out {
		at := block.offset + (int64(n)*size+int64(f.laneID()))*l.bytes()
		f.decode(out[n:], element, f.read(span{block.object, at, l.bytes()}, element, nil))
	}
}
