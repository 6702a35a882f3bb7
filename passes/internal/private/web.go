package private

import (
	"slices"

	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// web is some allocas with all pointers into them. Allocas share a web if a phi or select chooses between them.
type web struct {
	allocas []*edit.Inst
	// pointers has the allocas too.
	pointers []*edit.Inst
	has      map[edit.Value]bool
	// accesses are the address operands of simple loads and stores, and of transfers of a fixed size.
	accesses []*edit.Use
	markers  []*edit.Inst
	// obstacles are the users of any other kind, and the pointers that may also lead elsewhere.
	obstacles []*edit.Inst
}

// webs partitions the allocas of a function.
func webs(f *edit.Func) (all []*web) {
	taken := map[*edit.Inst]bool{}
	for _, alloca := range f.Find(op.Alloca) {
		if !taken[alloca] {
			all = append(all, webOf(alloca, taken))
		}
	}
	return all
}

func webOf(alloca *edit.Inst, taken map[*edit.Inst]bool) *web {
	w := &web{has: map[edit.Value]bool{}}
	add := func(pointer *edit.Inst) {
		if !taken[pointer] {
			taken[pointer] = true
			w.has[pointer] = true
			w.pointers = append(w.pointers, pointer)
		}
	}
	add(alloca)
	for n := 0; n < len(w.pointers); n++ {
		pointer := w.pointers[n]
		if pointer.Op() == op.Alloca {
			w.allocas = append(w.allocas, pointer)
		}
		for _, source := range sourcesOf(pointer) {
			if def, ok := source.(*edit.Inst); ok && (def.Op() == op.Alloca || derives(def)) {
				add(def)
			} else if !irx.IsUndef(source) {
				w.obstacles = append(w.obstacles, pointer)
			}
		}
		for use := range pointer.Uses() {
			switch user := use.User(); {
			case derives(user):
				add(user)
			case user.IsSimple() && use == user.AddressUse(), lengthOf(user) > 0:
				w.accesses = append(w.accesses, use)
			case user.Known().IsLifetime():
				w.markers = append(w.markers, user)
			default:
				w.obstacles = append(w.obstacles, user)
			}
		}
	}
	return w
}

// derives reports whether i is a scalar pointer that points into the same object as one of its operands.
func derives(i *edit.Inst) bool {
	return types.IsPointer(i.Type()) && (i.Op() == op.Phi || i.Op() == op.Select || address.Source(i) != nil)
}

// sourcesOf returns the pointers that one of a web is made from.
func sourcesOf(pointer *edit.Inst) []edit.Value {
	switch pointer.Op() {
	case op.Alloca:
		return nil
	case op.Phi:
		return pointer.OperandList(0, pointer.NumOperands())
	case op.Select:
		return pointer.OperandList(1, 3)
	}
	return pointer.OperandList(0, 1)
}

// lengthOf returns the fixed length of a memcpy or its like that is not volatile, and 0 for anything else.
func lengthOf(i *edit.Inst) int64 {
	if !i.KnownAndPlain().IsTransfer() || i.IsVolatile() {
		return 0
	}
	length, ok := irx.IndexOf(i.Operand(2), 1<<30)
	if !ok {
		return 0
	}
	return int64(length)
}

func isFill(i *edit.Inst) bool { return i.Known() == known.MemSet || i.Known() == known.MemSetInline }

// writes reports whether an access of a web writes there.
func writes(access *edit.Use) bool {
	user := access.User()
	return user.Op() == op.Store || user.Op() == op.Call && access.Index() == 0
}

// alignOf returns the alignment that an access states for one of its pointers.
func alignOf(access *edit.Use) int64 {
	user := access.User()
	if user.Op() != op.Call {
		return user.Align()
	}
	if stated, ok := user.ArgAttr(access.Index(), "align"); ok {
		return int64(stated.Number())
	}
	return 1
}

// mayWrap reports whether some getelementptr of the web is not inbounds.
func (w *web) mayWrap() bool {
	return slices.ContainsFunc(w.pointers, func(pointer *edit.Inst) bool {
		return pointer.Op() == op.GEP && !pointer.Flags().Has(op.InBounds)
	})
}

const maxPointers = 1024

// whyIrregular says why the pointers of a web cannot be turned into offsets, or returns "".
func (w *web) whyIrregular(t *target.Target) string {
	if len(w.allocas) > maxAllocas || len(w.pointers) > maxPointers {
		return "too many pointers lead to it"
	}
	// An alloca in a loop makes a new object each time, and only a phi can still point to an earlier one.
	mayRepeat := func(alloca *edit.Inst) bool { return alloca.Block() != alloca.Func().Entry() }
	if slices.ContainsFunc(w.allocas, mayRepeat) && slices.ContainsFunc(w.pointers, (*edit.Inst).IsPhi) {
		return "it is allocated at run time"
	}
	for _, pointer := range w.pointers {
		switch {
		case pointer.Op() == op.Alloca && (pointer.NumOperands() > 0 || !pointer.IsFixedAlloca()):
			return "it is allocated at run time"
		case (pointer.Op() == op.Alloca || pointer.Op() == op.GEP) && !t.IsSized(pointer.ElemType()):
			return "its size is not known"
		case pointer.Op() == op.GEP && indexesOddLanes(t, pointer):
			return "it is indexed as a vector of an odd type"
		case !pointer.Block().IsReachable():
			return "dead code points to it"
		}
	}
	return ""
}

// erase removes the markers and pointers of a web that has no accesses left.
func (w *web) erase() {
	for _, marker := range w.markers {
		marker.Erase()
	}
	for _, pointer := range w.pointers {
		pointer.ReplaceUses(irx.Undef(pointer.Type()))
	}
	var indices []edit.Value
	for _, pointer := range slices.Backward(w.pointers) {
		indices = append(indices, pointer.OperandList(0, pointer.NumOperands())...)
		pointer.Erase()
	}
	edit.EraseIfDead(indices...)
}

// whyBlocked words the first obstacle for a remark.
func (w *web) whyBlocked() string {
	what := pass.Describe(w.obstacles[0])
	switch o := w.obstacles[0]; {
	case o.IsVolatile() || o.IsAtomic():
		return what + " is volatile or atomic"
	case o.Known().IsTransfer():
		return "the length of " + what + " varies"
	case o.Op().IsCall() && (o.Direct() == nil || !o.Func().Module.Defines(o.Direct())):
		return "its address goes to " + what + ", whose body is not here"
	case o.Op().IsCall():
		return "its address goes to " + what + "; inline that, or pass and return values"
	case derives(o):
		return what + " may also point elsewhere; choose between the values instead of the pointers"
	}
	return "its address is used by " + what
}

// baseOf is address.Fixed that also passes casts between spaces.
func baseOf(f *edit.Func, pointer edit.Value) (base edit.Value, offset int64) {
	const maxCasts = 4
	base, offset = address.Fixed(f, pointer)
	for range maxCasts {
		source := address.Source(base)
		if source == nil || spaceOf(source) == spaceOf(base) {
			break
		}
		var more int64
		base, more = address.Fixed(f, source)
		offset += more
	}
	return base, offset
}

// dropTail takes back a call's promise not to touch the stack of its caller.
func dropTail(call *edit.Inst) {
	if call.IsTail() && !call.IsMustTail() {
		call.SetTail(enum.TailNone)
	}
}

func spaceOf(pointer edit.Value) types.AddrSpace {
	space, _ := irx.Space(pointer.Type())
	return space
}
