package known

import "strings"

// GenX's reads and writes of parts of a vector. Package genx says what their arguments mean.
var (
	RdRegionI        = genX("rdregioni", readsRegion)
	RdRegionF        = genX("rdregionf", readsRegion)
	WrRegionI        = genX("wrregioni", writesRegion)
	WrRegionF        = genX("wrregionf", writesRegion)
	wrConstRegion    = genX("wrconstregion", writesRegion)
	RdPredRegion     = genX("rdpredregion", "i i i32")
	WrPredRegion     = genX("wrpredregion", "I I i i32")
	WrPredPredRegion = genX("wrpredpredregion", "I I i i32 i")
)

const (
	readsRegion  = "_ _ i32 i32 i32 i i32"
	writesRegion = "T T _ i32 i32 i32 i i32 i"
)

// GenX's other intrinsics.
var (
	Convert          = genX("convert", "T T")
	ConvertAddr      = genX("convert.addr", "I I i")
	AddAddr          = genX("add.addr", "I i I")
	PrintFormatIndex = genX("print.format.index", "i32 p")
	VLoad            = define(genXPrefix+"vload", "_ p", Func{Effects: ReadsArgs | Traps})
	VStore           = define(genXPrefix+"vstore", "void _ p", Func{Effects: WritesArgs | Traps})
	ReadPredefReg    = opaqueGenX("read.predef.reg")
	SIMDGoto         = opaqueGenX("simdcf.goto")
	SIMDJoin         = opaqueGenX("simdcf.join")
)

// InRegisters is the attribute of a variable that GenX keeps in registers.
// Its accesses are volatile only to hold them in place.
const InRegisters = "genx_volatile"

// SSACopy gives its argument under a new name.
var SSACopy = lanewise("llvm.ssa.copy", "T T", nil)

func genX(name, signature string) *Func { return lanewise(genXPrefix+name, signature, nil) }

func opaqueGenX(name string) *Func { return define(genXPrefix+name, "...", Func{Effects: Anything}) }

// IsRegionRead reports whether f is rdregioni or rdregionf. f may be nil.
func (f *Func) IsRegionRead() bool { return f == RdRegionI || f == RdRegionF }

// IsRegionWrite reports whether f is wrregioni, wrregionf or wrconstregion. f may be nil.
func (f *Func) IsRegionWrite() bool { return f == WrRegionI || f == WrRegionF || f == wrConstRegion }

// KeepsLastArgument reports whether the lanes of the result that f leaves unwritten
// come from its last argument, and whether an unused result needs no register at all.
func (f *Func) KeepsLastArgument() (keeps, resultIsOptional bool) {
	resultIsOptional, keeps = keepLastArgument[f]
	return keeps, resultIsOptional
}

var keepLastArgument = func() map[*Func]bool {
	rows := map[*Func]bool{}
	add := func(prefix, names string, resultIsOptional bool) {
		for name := range strings.FieldsSeq(names) {
			rows[opaqueGenX(prefix+name)] = resultIsOptional
		}
	}
	const atomics = "add sub inc dec min max imin imax xchg cmpxchg and or xor"
	add("", "gather.scaled gather4.scaled gather4.typed svm.gather svm.gather4.scaled", false)
	add("raw.", "send sends send2 sends2", false)
	add("svm.atomic.", atomics, false)
	add("dword.atomic.", atomics+" fmin fmax fcmpwr", true)
	return rows
}()
