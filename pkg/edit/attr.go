package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/irx"
)

// ArgAttr returns an attribute that a call, or the function that it calls
// directly, gives to operand n. An operand that is no argument has none.
func (i *Inst) ArgAttr(n int, name string) (irx.Attr, bool) {
	if n >= i.NumArgs() {
		return irx.Attr{}, false
	}
	_, attrs := i.site().Arg(n)
	attr, ok := irx.FindAttr(attrs, name)
	if callee := i.Direct(); !ok && callee != nil && n < len(callee.Params) {
		return irx.FindAttr(callee.Params[n].Attrs, name)
	}
	return attr, ok
}

// ArgHasAttr reports whether ArgAttr finds the attribute.
func (i *Inst) ArgHasAttr(n int, name string) bool {
	_, ok := i.ArgAttr(n, name)
	return ok
}

// CallHasAttr reports whether a call, or the function that it names, has a function attribute.
func (i *Inst) CallHasAttr(name string) bool {
	callee, isNamed := i.Callee().(*ir.Func)
	return irx.HasAttr(i.CallAttrs(), name) || isNamed && irx.HasAttr(callee.FuncAttrs, name)
}

// CallAttrs returns the function attributes that a call itself has, not to be written into.
func (i *Inst) CallAttrs() []ir.FuncAttribute { return *i.site().FuncAttrs }

// ResultAttr returns an attribute that a call, or the function that it calls directly, gives to the result.
func (i *Inst) ResultAttr(name string) (irx.Attr, bool) {
	attr, ok := irx.FindAttr(*i.site().ReturnAttrs, name)
	if callee := i.Direct(); !ok && callee != nil {
		return irx.FindAttr(callee.ReturnAttrs, name)
	}
	return attr, ok
}

// ResultHasAttr reports whether ResultAttr finds the attribute.
func (i *Inst) ResultHasAttr(name string) bool {
	_, ok := i.ResultAttr(name)
	return ok
}

// IsNoDuplicate reports whether i is a call that must not be copied.
func (i *Inst) IsNoDuplicate() bool { return i.op.IsCall() && i.CallHasAttr("noduplicate") }

// AddAttrs gives the function more attributes. Calls of it have the effects that they then allow.
func (f *Func) AddAttrs(attrs ...irx.Attr) {
	list := slices.Clip(f.IR.FuncAttrs)
	for _, attr := range attrs {
		list = append(list, attr)
	}
	f.setAttrs(list)
}

// RemoveAttrs takes the named attributes from the function, but not from others that share its group.
func (f *Func) RemoveAttrs(names ...string) {
	if !slices.ContainsFunc(names, f.HasAttr) {
		return
	}
	var list []ir.FuncAttribute
	for attr := range irx.Attrs(f.IR.FuncAttrs) {
		if !slices.Contains(names, attr.Name) {
			list = append(list, attr)
		}
	}
	f.setAttrs(list)
}

func (f *Func) setAttrs(list []ir.FuncAttribute) {
	f.IR.FuncAttrs = list
	*f.Module.callees[f.IR] = describe(f.IR)
	f.Touch()
}

// AddAttr gives the parameter one more attribute.
func (p *Param) AddAttr(attr irx.Attr) {
	p.IR.Attrs = append(slices.Clip(p.IR.Attrs), attr)
	p.fn.Touch()
}

// IsInternal reports whether no other module can name the function.
func (f *Func) IsInternal() bool {
	return f.IR.Linkage == enum.LinkageInternal || f.IR.Linkage == enum.LinkagePrivate
}

// ArgAlign returns the alignment that a call promises for a pointer argument.
func (i *Inst) ArgAlign(n int) int64 {
	attr, _ := i.ArgAttr(n, "align")
	return max(int64(attr.Number()), 1)
}

// SetArgAlign replaces the alignment that a call promises for a pointer argument.
func (i *Inst) SetArgAlign(n int, align int64) {
	i.editSite(func(site irx.Site) {
		_, attrs := site.Arg(n)
		(*site.Args)[n] = &ir.Arg{Value: vacant, Attrs: append(irx.WithoutAttrs(attrs, "align"), ir.Align(align))}
	})
}

// IsExact reports whether this very body is the one that runs. Of a function that is defined in
// many modules, the linker may take a copy that was optimized less, and so does more.
func (f *Func) IsExact() bool {
	switch f.IR.Linkage {
	case enum.LinkageLinkOnceODR, enum.LinkageWeakODR, enum.LinkageAvailableExternally:
		return false
	}
	return !irx.IsInterposable(f.Module.IR, f.IR)
}
