package pass

import (
	"fmt"
	"time"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

// Context is what a running pass may consult, and where it reports. It belongs to one goroutine.
type Context struct {
	Settings
	Target *target.Target

	driver   *driver
	step     *step
	function *edit.Func // being transformed, or reported on last
	worklist []*edit.Inst
	scratch  []any // pointers, whose types are the keys
	runs     []run // of the function in hand

	fired   [][]firing      // by step
	elapsed []time.Duration // by step
	remarks []placedRemark
}

type firing struct {
	rule  *Rule
	count int
}

// count keeps the busiest rules first, so that the search is short.
func (c *Context) count(rule *Rule) {
	fired := c.fired[c.step.index]
	for n := range fired {
		if fired[n].rule == rule {
			fired[n].count++
			if n > 0 && fired[n].count > fired[n-1].count {
				fired[n], fired[n-1] = fired[n-1], fired[n]
			}
			return
		}
	}
	c.fired[c.step.index] = append(fired, firing{rule, 1})
}

// Scratch returns the goroutine's own T, which starts as zero and lasts from one
// function to the next. A pass can keep there the buffers that it would otherwise allocate anew.
func Scratch[T any](c *Context) *T {
	kept := find[T](c.scratch)
	if kept == nil {
		kept = new(T)
		c.scratch = append(c.scratch, kept)
	}
	return kept
}

func find[T any](pointers []any) *T {
	for _, pointer := range pointers {
		if found, ok := pointer.(*T); ok {
			return found
		}
	}
	return nil
}

// exhausted reports whether bisection has ended the run. If the run is cancelled, it does not return.
func (c *Context) exhausted() bool {
	d := c.driver
	if d.cancelled.Load() {
		panic(cancellation{})
	}
	return d.Limit != nil && d.rewrites >= *d.Limit
}

// cancellation unwinds a pass whose result nobody waits for.
type cancellation struct{}

// Allows reports whether the modes that a rule needs are on, and bisection has not ended the run.
func (c *Context) Allows(rule *Rule) bool {
	return rule.Needs&^c.driver.modes == 0 && !c.exhausted()
}

// Begin reports whether a rule may fire at an instruction. A pass calls it once all
// conditions hold and before it changes anything, and makes the rewrite exactly
// if the answer is true. The visitor does this for Rewrite and Apply.
func (c *Context) Begin(rule *Rule, at *edit.Inst) bool {
	if !c.Allows(rule) {
		return false
	}
	c.record(rule, at.Func(), at.DebugLoc())
	return true
}

// BeginIn is Begin for a rewrite of a function as a whole.
func (c *Context) BeginIn(rule *Rule, f *edit.Func) bool {
	if !c.Allows(rule) {
		return false
	}
	c.record(rule, f, nil)
	return true
}

// BeginAt is Begin for one rewrite of some globals, which counts once for each.
func (c *Context) BeginAt(rule *Rule, globals ...constant.Constant) bool {
	if !c.Allows(rule) {
		return false
	}
	for _, global := range globals {
		c.note(rule, nil, func() Remark {
			return Remark{Pass: c.step.Name, Rule: rule.Name, Function: global.Ident()[1:], Message: rule.Identity}
		})
	}
	return true
}

func (c *Context) record(rule *Rule, f *edit.Func, location metadata.MDNode) {
	c.note(rule, f, func() Remark { return c.remark(rule, f, location, rule.Identity) })
}

func (c *Context) note(rule *Rule, f *edit.Func, remark func() Remark) {
	c.function = f
	c.count(rule)
	if d := c.driver; d.Limit != nil && d.rewrites < *d.Limit {
		d.rewrites++
		if d.Bisected != nil {
			d.Bisected(d.rewrites, remark())
		}
	}
	if c.step.passedRemarks {
		c.keep(f, remark())
	}
}

// WantsMissed reports whether anyone reads missed remarks, so that a pass can skip the work of explaining.
func (c *Context) WantsMissed() bool { return c.step.missedRemarks }

// Missed says why a rule did not fire where a user would expect it to.
func (c *Context) Missed(rule *Rule, at *edit.Inst, format string, args ...any) {
	if c.WantsMissed() {
		remark := c.remark(rule, at.Func(), at.DebugLoc(), fmt.Sprintf(format, args...))
		remark.Missed = true
		c.keep(at.Func(), remark)
	}
}

// Describe names an instruction for a remark, as in "the store at k.cl:12:5".
func Describe(i *edit.Inst) string {
	what := "the " + i.Op().String()
	if callee := i.Direct(); callee != nil {
		what += " of " + callee.Ident()
	} else if i.Name() != "" {
		what += " " + i.Ident()
	}
	if at := irx.LocationOf(i.DebugLoc()); at.Line > 0 {
		return fmt.Sprintf("%s at %s:%d:%d", what, at.File, at.Line, at.Column)
	}
	return what
}

// Remark tells of one rewrite that was made or missed.
type Remark struct {
	Pass, Rule, Function string
	// Location is zero without debug information.
	Location irx.Location
	Missed   bool
	Message  string
}

// placedRemark has what it takes to order remarks the same way on every run.
type placedRemark struct {
	Remark
	step, function int
}

func (c *Context) remark(rule *Rule, f *edit.Func, location metadata.MDNode, message string) Remark {
	at := irx.LocationOf(location)
	if at.Line == 0 {
		at = irx.LocationOf(irx.Attachment(f.IR.Metadata, "dbg"))
	}
	return Remark{Pass: c.step.Name, Rule: rule.Name, Function: f.Name(), Location: at, Message: message}
}

func (c *Context) keep(f *edit.Func, remark Remark) {
	c.remarks = append(c.remarks, placedRemark{remark, c.step.index, c.driver.positions[f]})
}
