package op

import "math/bits"

// Flags is a set of the promises and permissions written after an opcode.
type Flags uint16

// The flags, in the order that LLVM prints them.
const (
	Reassoc Flags = 1 << iota
	NNaN
	NInf
	NSZ
	ARcp
	Contract
	AFn
	InBounds
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NNeg
	SameSign

	// Fast is every fast-math flag.
	Fast = Reassoc | NNaN | NInf | NSZ | ARcp | Contract | AFn
	// NoWrap is both promises not to overflow.
	NoWrap = NUW | NSW
	// Poisoning is every flag that makes the result poison when it is broken.
	Poisoning = NNaN | NInf | InBounds | NUSW | NoWrap | Exact | Disjoint | NNeg | SameSign
)

var flagNames = [...]string{
	"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn",
	"inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign",
}

// Has reports whether f holds all of want.
func (f Flags) Has(want Flags) bool { return f&want == want }

// Append appends each flag, after a space, as LLVM spells it.
func (f Flags) Append(buf []byte) []byte {
	if f.Has(Fast) {
		buf = append(buf, " fast"...)
		f &^= Fast
	}
	if f.Has(InBounds) {
		f &^= NUSW // implied
	}
	for ; f != 0; f &= f - 1 {
		buf = append(append(buf, ' '), flagNames[bits.TrailingZeros16(uint16(f))]...)
	}
	return buf
}

// FlagNamed returns the flags that a keyword stands for, or none.
func FlagNamed(word string) Flags {
	if word == "fast" {
		return Fast
	}
	for i, name := range flagNames {
		if name == word {
			return 1 << i
		}
	}
	return 0
}

// Flags returns the flags that an instruction with this opcode may carry.
func (c Code) Flags() Flags {
	switch c {
	case Add, Sub, Mul, Shl, Trunc:
		return NoWrap
	case UDiv, SDiv, LShr, AShr:
		return Exact
	case Or:
		return Disjoint
	case ZExt, UIToFP:
		return NNeg
	case ICmp:
		return SameSign
	case GEP:
		return InBounds | NUSW | NUW
	case FAdd, FSub, FMul, FDiv, FRem, FNeg, FCmp, FPTrunc, FPExt, Select, Phi, Call:
		return Fast
	}
	return 0
}
