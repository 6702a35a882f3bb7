package irtext

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// control reads a terminator or an exception pad, after its opcode.
func (p *parser) control(code op.Code) irx.Inst {
	switch code {
	case op.Ret:
		t := p.anyType()
		if !types.IsVoid(t) {
			return &ir.TermRet{X: p.value(t)}
		}
		return &ir.TermRet{}
	case op.Br, op.CondBr:
		if p.is("label") {
			return &ir.TermBr{Target: p.label()}
		}
		return &ir.TermCondBr{Cond: p.typedValue(), TargetTrue: p.nextLabel(), TargetFalse: p.nextLabel()}
	case op.Switch:
		branch := &ir.TermSwitch{X: p.typedValue(), TargetDefault: p.nextLabel()}
		p.expect('[')
		for !p.accept(']') {
			branch.Cases = append(branch.Cases, &ir.Case{X: p.typedConstant(), Target: p.nextLabel()})
		}
		return branch
	case op.IndirectBr:
		address := p.typedValue()
		p.expect(',')
		return &ir.TermIndirectBr{Addr: address, ValidTargets: p.bracketed(p.label)}
	case op.Invoke:
		invoke := &ir.TermInvoke{}
		p.callSite(invoke)
		invoke.NormalRetTarget = p.labelAfter("to")
		invoke.ExceptionRetTarget = p.labelAfter("unwind")
		return invoke
	case op.CallBr:
		call := &ir.TermCallBr{}
		p.callSite(call)
		call.NormalRetTarget = p.labelAfter("to")
		call.OtherRetTargets = p.bracketed(p.label)
		return call
	case op.Unreachable:
		return &ir.TermUnreachable{}
	}
	return p.exceptionHandling(code)
}

func (p *parser) exceptionHandling(code op.Code) irx.Inst {
	switch code {
	case op.Resume:
		return &ir.TermResume{X: p.typedValue()}
	case op.LandingPad:
		pad := &ir.InstLandingPad{ResultType: p.valueType(), Cleanup: p.acceptWord("cleanup")}
		for p.is("catch") || p.is("filter") {
			pad.Clauses = append(pad.Clauses, &ir.Clause{Type: clauseTypes.optional(&p.lexer), X: p.typedConstant()})
		}
		return pad
	case op.CatchPad:
		return &ir.InstCatchPad{CatchSwitch: p.tokenAfter("within"), Args: p.bracketed(p.typedValue)}
	case op.CleanupPad:
		return &ir.InstCleanupPad{ParentPad: p.tokenAfter("within"), Args: p.bracketed(p.typedValue)}
	case op.CatchSwitch:
		return &ir.TermCatchSwitch{
			ParentPad:           p.tokenAfter("within"),
			Handlers:            p.bracketed(p.label),
			DefaultUnwindTarget: p.unwindTarget(),
		}
	case op.CatchRet:
		return &ir.TermCatchRet{CatchPad: p.tokenAfter("from"), Target: p.labelAfter("to")}
	}
	return &ir.TermCleanupRet{CleanupPad: p.tokenAfter("from"), UnwindTarget: p.unwindTarget()}
}

func (p *parser) nextLabel() value.Value {
	p.expect(',')
	return p.label()
}

func (p *parser) labelAfter(word string) value.Value {
	p.expectWord(word)
	return p.label()
}

func (p *parser) tokenAfter(word string) value.Value {
	p.expectWord(word)
	return p.value(types.Token)
}

func (p *parser) unwindTarget() value.Value {
	p.expectWord("unwind")
	if !p.acceptWord("to") {
		return p.label()
	}
	p.expectWord("caller")
	return nil
}

func (p *parser) bracketed(element func() value.Value) (list []value.Value) {
	p.expect('[')
	for p.more(']', list == nil) {
		list = append(list, element())
	}
	return list
}

// callSite reads what call, invoke and callbr have in common.
func (p *parser) callSite(inst irx.Inst) {
	site, _ := irx.SiteOf(inst)
	*site.CallingConv = p.callingConv()
	*site.ReturnAttrs = p.returnAttrList()
	*site.AddrSpace = p.space(p.programSpace)
	start := p.start
	*site.Result = p.anyType()
	sig, _ := (*site.Result).(*types.FuncType)
	if sig != nil {
		*site.Result = sig.RetType
		if sig.Variadic && !p.typed {
			extra.Set(site.Metadata, extra.Fields{Sig: sig})
		}
	}
	p.checkResult(start, *site.Result)

	// The type of the callee follows from the arguments, so they are read first.
	callee := p.lexer
	p.skipCallee()
	*site.Args = p.arguments()
	afterArguments := p.lexer
	p.lexer = callee
	*site.Callee = p.callee(site, sig)
	p.lexer = afterArguments
	if sig != nil && !irx.IsPoison(*site.Callee) && !site.Fits(sig) {
		p.failAt(start, "the arguments do not fit the type %s", irx.TypeString(sig))
	}

	*site.FuncAttrs = p.funcAttrList()
	if p.accept('[') {
		for p.more(']', *site.Bundles == nil) {
			*site.Bundles = append(*site.Bundles, p.bundle())
		}
	}
}

func (p *parser) skipCallee() {
	switch {
	case p.is("asm"):
		p.inlineAsm(nil)
	case p.is("dso_local_equivalent") || p.is("no_cfi"):
		p.next()
		p.next()
	case p.kind == tWord && p.meaning().code != op.Invalid:
		p.expression()
	case p.is("ptrauth") || p.is("blockaddress"):
		p.wordConstant(p.pointerTo(types.I8, 0))
	case p.kind == tGlobal || p.kind == tLocal || p.kind == tWord:
		p.next()
	default:
		p.expected("a function to call")
	}
}

func (p *parser) arguments() []value.Value {
	p.valueStack = p.valueStack[:0]
	p.expect('(')
	for p.more(')', len(p.valueStack) == 0) {
		if p.accept(tEllipsis) { // a musttail call passes on its caller's
			continue
		}
		t := p.valueType()
		attrs := p.paramAttrList()
		arg := p.value(t)
		if attrs != nil {
			arg = &ir.Arg{Value: arg, Attrs: attrs}
		}
		p.valueStack = append(p.valueStack, arg)
	}
	return p.values.copyOf(p.valueStack...)
}

// callee reads the function of a site whose arguments are known. sig is nil
// unless it was written out.
func (p *parser) callee(site irx.Site, sig *types.FuncType) value.Value {
	known := p.globals.get(p.name)
	if f, ok := known.(*ir.Func); ok && p.kind == tGlobal && f.Typ != nil && f.AddrSpace == *site.AddrSpace {
		*site.Callee = f
		if !p.typed || sig == nil && !f.Sig.Variadic && site.Fits(f.Sig) {
			return f
		}
	}
	if sig == nil {
		sig = &types.FuncType{RetType: *site.Result}
		for _, arg := range *site.Args {
			sig.Params = append(sig.Params, arg.Type())
		}
	}
	t := p.pointerTo(sig, *site.AddrSpace)
	switch {
	case p.is("asm"):
		return p.inlineAsm(t)
	case p.kind == tGlobal && known == nil && !p.typed && strings.HasPrefix(p.text, "llvm."):
		return p.impliedIntrinsic(sig, t)
	}
	return p.value(t)
}

// impliedIntrinsic declares an intrinsic that the file only calls, as LLVM 19 allows.
func (p *parser) impliedIntrinsic(sig *types.FuncType, t *types.PointerType) constant.Constant {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f := p.implied[p.text]
	if f == nil {
		f = &ir.Func{
			GlobalIdent: ir.GlobalIdent{GlobalName: p.text},
			Sig:         sig,
			Typ:         t,
			AddrSpace:   t.AddrSpace,
			Parent:      p.module,
		}
		for _, param := range sig.Params {
			f.Params = append(f.Params, ir.NewParam("", param))
		}
		irx.Number(f)
		p.implied[p.text] = f
	}
	return f
}

func (p *parser) inlineAsm(t *types.PointerType) value.Value {
	p.next()
	asm := ir.InlineAsm{
		Typ:          t,
		SideEffect:   p.acceptWord("sideeffect"),
		AlignStack:   p.acceptWord("alignstack"),
		IntelDialect: p.acceptWord("inteldialect"),
	}
	unwinds := p.acceptWord("unwind")
	asm.Asm = p.stringLiteral()
	p.expect(',')
	asm.Constraint = p.stringLiteral()
	if unwinds {
		return &irx.UnwindingAsm{InlineAsm: asm}
	}
	return &asm
}

func (p *parser) bundle() *ir.OperandBundle {
	bundle := &ir.OperandBundle{Tag: p.stringLiteral()}
	p.expect('(')
	for p.more(')', bundle.Inputs == nil) {
		bundle.Inputs = append(bundle.Inputs, p.typedValue())
	}
	return bundle
}
