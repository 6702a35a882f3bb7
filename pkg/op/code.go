// Package op is the vocabulary of LLVM instructions: opcodes, flags and
// comparison predicates. llir gives each opcode a struct of its own; these
// small values let one piece of code serve a whole family of them.
package op

// Code identifies an instruction or constant expression.
type Code uint8

// The opcodes, in families.
const (
	Invalid Code = iota

	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor

	FAdd
	FSub
	FMul
	FDiv
	FRem

	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt
	PtrToAddr
	IntToPtr
	BitCast
	AddrSpaceCast

	FNeg
	ICmp
	FCmp
	Select
	Freeze
	Phi
	ExtractElement
	InsertElement
	ShuffleVector
	ExtractValue
	InsertValue
	GEP

	Alloca
	Load
	Store
	Fence
	CmpXchg
	AtomicRMW
	Call
	VAArg
	LandingPad
	CatchPad
	CleanupPad
	// Debug is a debug record, such as #dbg_value.
	Debug

	Ret
	Br
	CondBr
	Switch
	IndirectBr
	Invoke
	CallBr
	Resume
	CatchSwitch
	CatchRet
	CleanupRet
	Unreachable

	// NumCodes sizes tables that are indexed by Code.
	NumCodes
)

var codeNames = [NumCodes]string{
	Invalid: "invalid",

	Add: "add", Sub: "sub", Mul: "mul", UDiv: "udiv", SDiv: "sdiv", URem: "urem", SRem: "srem",
	Shl: "shl", LShr: "lshr", AShr: "ashr", And: "and", Or: "or", Xor: "xor",
	FAdd: "fadd", FSub: "fsub", FMul: "fmul", FDiv: "fdiv", FRem: "frem",

	Trunc: "trunc", ZExt: "zext", SExt: "sext", FPTrunc: "fptrunc", FPExt: "fpext",
	FPToUI: "fptoui", FPToSI: "fptosi", UIToFP: "uitofp", SIToFP: "sitofp",
	PtrToInt: "ptrtoint", PtrToAddr: "ptrtoaddr", IntToPtr: "inttoptr",
	BitCast: "bitcast", AddrSpaceCast: "addrspacecast",

	FNeg: "fneg", ICmp: "icmp", FCmp: "fcmp", Select: "select", Freeze: "freeze", Phi: "phi",
	ExtractElement: "extractelement", InsertElement: "insertelement", ShuffleVector: "shufflevector",
	ExtractValue: "extractvalue", InsertValue: "insertvalue", GEP: "getelementptr",

	Alloca: "alloca", Load: "load", Store: "store", Fence: "fence", CmpXchg: "cmpxchg",
	AtomicRMW: "atomicrmw", Call: "call", VAArg: "va_arg", LandingPad: "landingpad",
	CatchPad: "catchpad", CleanupPad: "cleanuppad", Debug: "#dbg",

	Ret: "ret", Br: "br", CondBr: "br", Switch: "switch", IndirectBr: "indirectbr",
	Invoke: "invoke", CallBr: "callbr", Resume: "resume", CatchSwitch: "catchswitch",
	CatchRet: "catchret", CleanupRet: "cleanupret", Unreachable: "unreachable",
}

// String returns the opcode as LLVM spells it.
func (c Code) String() string { return codeNames[c] }

// IsBinary reports whether c is integer or floating-point arithmetic on two operands.
func (c Code) IsBinary() bool { return Add <= c && c <= FRem }

// IsIntBinary reports whether c is integer arithmetic on two operands.
func (c Code) IsIntBinary() bool { return Add <= c && c <= Xor }

// IsFloatBinary reports whether c is floating-point arithmetic on two operands.
func (c Code) IsFloatBinary() bool { return FAdd <= c && c <= FRem }

// IsDivision reports whether c is an integer division or remainder, which can trap.
func (c Code) IsDivision() bool { return UDiv <= c && c <= SRem }

// IsShift reports whether c is shl, lshr or ashr.
func (c Code) IsShift() bool { return Shl <= c && c <= AShr }

// IsBitwise reports whether c is and, or or xor.
func (c Code) IsBitwise() bool { return And <= c && c <= Xor }

// IsCast reports whether c converts one value to another type.
func (c Code) IsCast() bool { return Trunc <= c && c <= AddrSpaceCast }

// IsCompare reports whether c is icmp or fcmp.
func (c Code) IsCompare() bool { return c == ICmp || c == FCmp }

// IsPure reports whether the result of c depends on its operands alone.
func (c Code) IsPure() bool { return Add <= c && c <= GEP }

// IsCall reports whether c is call, invoke or callbr.
func (c Code) IsCall() bool { return c == Call || c == Invoke || c == CallBr }

// IsPad reports whether c must open the block that an exception lands in.
func (c Code) IsPad() bool { return LandingPad <= c && c <= CleanupPad || c == CatchSwitch }

// IsTerminator reports whether c ends a block.
func (c Code) IsTerminator() bool { return c >= Ret }

// IsCommutative reports whether the two operands of c may be exchanged.
func (c Code) IsCommutative() bool {
	return c == Add || c == Mul || c == FAdd || c == FMul || c.IsBitwise()
}

// Where lists the opcodes that satisfy is, as in Where(Code.IsCast).
func Where(is func(Code) bool) []Code {
	var codes []Code
	for c := Add; c < NumCodes; c++ {
		if is(c) {
			codes = append(codes, c)
		}
	}
	return codes
}
