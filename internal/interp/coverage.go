package interp

// Probe numbers something that a run may do: enter a block, take an edge, pick
// an arm of a select, give a compare an outcome, or let a store be seen.
type Probe int32

// The probes of a compare, from its first. Those of a select or a terminator are its arms or its targets.
const (
	ProbeFalse Probe = iota
	ProbeTrue
	// ProbeEqual is hit by equal operands, where an off-by-one shows.
	ProbeEqual
)

// MaxHits is where the counts of a Coverage stop.
const MaxHits = 32

// Coverage counts, for each probe, the trials that hit it. A trial counts only once it is committed.
type Coverage struct {
	bases map[*Func]Probe
	// Probe 0 is no probe.
	probes  []probeState
	pending []Probe
	// compared lists the probes whose operands are not 0.
	compared []Probe
	// Hints tell how the current trial might have hit some probes that none has.
	Hints []Hint
}

type probeState struct {
	hits uint8
	// settled says that the current trial has hit the probe, or that another hit would not count.
	settled bool
	// hint is a place in Hints, from 1.
	hint int32
	// operands sums up, at the first probe of a compare or a switch, all that it was given in the current trial.
	operands uint64
}

func (s *probeState) isHit() bool { return s.hits > 0 || s.settled }

// NewCoverage returns one in which nothing is hit.
func NewCoverage() *Coverage {
	return &Coverage{bases: map[*Func]Probe{}, probes: []probeState{{hits: MaxHits, settled: true}}}
}

// base returns where the probes of f start among those of all functions.
func (c *Coverage) base(f *Func) Probe {
	base, ok := c.bases[f]
	if !ok {
		base = Probe(len(c.probes))
		c.bases[f] = base
		c.probes = append(c.probes, make([]probeState, f.probes)...)
	}
	return base
}

// Hit returns a test of whether a probe of f was hit in at least so many trials.
func (c *Coverage) Hit(f *Func, trials int) func(Probe) bool {
	base := c.base(f)
	return func(p Probe) bool { return c.Hits(base+p) >= trials }
}

// Add counts in what another coverage, which it leaves as it is, has of f.
func (c *Coverage) Add(other *Coverage, f *Func) {
	from, ok := other.bases[f]
	if !ok {
		return
	}
	to := c.base(f)
	for p := range f.probes {
		state := &c.probes[to+p]
		state.hits = min(state.hits+other.probes[from+p].hits, MaxHits)
	}
}

// Operands returns a sum of the values that a compare or a switch of f was given in the current trial, or 0.
func (c *Coverage) Operands(f *Func, first Probe) uint64 { return c.probes[c.base(f)+first].operands }

// Hits returns the count of a probe that a hint or Commit named.
func (c *Coverage) Hits(p Probe) int { return int(c.probes[p].hits) }

func (c *Coverage) mark(p Probe) {
	if !c.probes[p].settled {
		c.probes[p].settled = true
		c.pending = append(c.pending, p)
	}
}

// Commit counts the current trial. It returns the probes whose counts grew, in a slice that the next trial reuses.
func (c *Coverage) Commit() []Probe {
	grown := c.pending
	for _, p := range grown {
		c.probes[p].hits++
		c.probes[p].settled = c.probes[p].hits == MaxHits
	}
	c.pending = c.pending[:0]
	return grown
}

// begin starts a trial, and forgets the last one unless it was committed.
func (c *Coverage) begin() {
	for _, p := range c.pending {
		c.probes[p].settled = false
	}
	c.pending = c.pending[:0]
	for _, p := range c.compared {
		c.probes[p].operands = 0
	}
	c.compared = c.compared[:0]
	for _, h := range c.Hints {
		c.probes[h.Probe].hint = 0
	}
	c.Hints = c.Hints[:0]
}

// suggest notes that a probe was missed because of a source. Of several misses in a trial it keeps some one.
func (f *frame) suggest(p Probe, cause source, wantsEqual bool) {
	c := f.coverage
	state := &c.probes[f.base+p]
	if state.isHit() || cause == 0 || state.hint != 0 && mix(f.Salt, uint64(f.Steps))%8 != 0 {
		return
	}
	hint, ok := f.hint(cause)
	if !ok {
		return
	}
	hint.Func = f.fn
	hint.Probe = f.base + p
	hint.WantsEqual = wantsEqual
	if state.hint == 0 {
		c.Hints = append(c.Hints, hint)
		state.hint = int32(len(c.Hints))
	}
	c.Hints[state.hint-1] = hint
}

// take marks one of a pair of probes, which a condition chose.
func (f *frame) take(first Probe, second bool, cause source) {
	taken := first
	other := first + 1
	if second {
		taken, other = other, taken
	}
	f.coverage.mark(f.base + taken)
	f.suggest(other, cause, false)
}

// noteOperands adds to the sum of a compare or a switch, in which order does not count.
func (f *frame) noteOperands(i *inst, x, y *Scalar) {
	c := f.coverage
	state := &c.probes[f.base+i.probe]
	if state.operands == 0 {
		c.compared = append(c.compared, f.base+i.probe)
	}
	a, b := x.Bits.Uint64(), y.Bits.Uint64()
	if x.Origin.onStack() && x.Origin == y.Origin { // where it lies may differ
		a -= b
		b = 0
	}
	state.operands += mix(a, b)
}
