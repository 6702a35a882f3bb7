package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var sinkLoadPass = &pass.Pass{
	Name: "igc-SinkLoadOpt",
	Doc: "Moves ldraw and ldrawvector calls on read-only buffers down to where their values are needed, to free " +
		"registers. Unlike IGC, llopt moves no volatile load, and no load into a loop. IGC-SinkLoadOpt among a " +
		"function's m_OptsToDisablePerFunc turns the pass off there.",
	Rules: []*pass.Rule{toSoleUser, toFirstLaneUser},
	Func:  sinkLoads,
}

var toSoleUser = &pass.Rule{
	Name:     "to-sole-user",
	Identity: "x = ldraw; ...; use(x) => ...; x = ldraw; use(x)",
	When:     "x has one use, which is no phi.",
}

var toFirstLaneUser = &pass.Rule{
	Name:     "to-first-lane-user",
	Identity: "v = ldrawvector; a = v[0]; b = v[1]; ...; use(a) => ...; v = ldrawvector; a = v[0]; b = v[1]; use(a)",
	When:     "v is only read lane by lane, and those lanes and all their users are in its block.",
}

func sinkLoads(c *pass.Context, f *edit.Func) {
	disabled := c.Target.IGC.FuncSettings(f.IR).Field("m_OptsToDisablePerFunc").Elements()
	if slices.ContainsFunc(disabled, func(name target.Setting) bool { return name.Text() == "IGC-SinkLoadOpt" }) {
		return
	}
	// Backwards, so that a load whose user is another load follows it to where it ends up.
	lastToFirst(c, f, op.Call, func(c *pass.Context, load *edit.Inst) {
		if !readsReadOnlyBuffer(load) {
			return
		}
		if user := load.SoleUser(); user != nil {
			sinkToUser(c, load, user)
		} else {
			sinkWithLanes(c, load)
		}
	})
}

func readsReadOnlyBuffer(i *edit.Inst) bool {
	if row := i.Known(); row != known.LdRawIndexed && row != known.LdRawVectorIndexed || i.KnownAndFitting() == nil {
		return false
	}
	space, _ := irx.Space(i.Operand(0).Type())
	volatile := i.Operand(3)
	return target.ResourceOf(space).Type.IsReadOnly() && irx.IsZero(volatile) && !i.Effects().Any(known.Writes)
}

func sinkToUser(c *pass.Context, load, user *edit.Inst) {
	if user == load || user == load.Next() || user.IsPhi() || user.Op().IsPad() || load.IsMustTail() {
		return
	}
	if user.Block() != load.Block() {
		if l := loops.Of(load.Func()).Innermost(user.Block()); l != nil && l.Excludes(load.Block()) {
			c.Missed(toSoleUser, load, "%s is in a loop", pass.Describe(user))
			return
		}
	}
	if c.Begin(toSoleUser, load) {
		load.Sink(user)
	}
}

func sinkWithLanes(c *pass.Context, load *edit.Inst) {
	lanes := load.Users()
	var first *edit.Inst
	for _, lane := range lanes {
		if lane.Op() != op.ExtractElement || lane.Operand(0) != edit.Value(load) || lane.Block() != load.Block() {
			return
		}
		for use := range lane.Uses() {
			user := use.User()
			if user.IsPhi() || user.Block() != load.Block() {
				return
			}
			if first == nil || user.Precedes(first) {
				first = user
			}
		}
	}
	if first == nil || !load.Precedes(first) {
		return
	}
	passed := load.Next()
	for passed.Op() == op.ExtractElement && passed.Operand(0) == edit.Value(load) {
		passed = passed.Next()
	}
	if passed == first || !c.Begin(toFirstLaneUser, load) {
		return
	}
	load.Sink(first)
	for _, lane := range slices.Backward(lanes) {
		if lane != first && (lane.Precedes(first) || irx.IsConstant(lane.Operand(1))) { // a later index may not be ready
			lane.Sink(first)
		}
	}
}
