package known

import (
	"math"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

const genISA = genXPrefix + "GenISA."

// GenISA's arithmetic.
var (
	DP4ASS = lanewise(genISA+"dp4a.ss", "i32 i32 i32 i32 ...", dp4a(true, true))
	DP4ASU = lanewise(genISA+"dp4a.su", "i32 i32 i32 i32 ...", dp4a(true, false))
	DP4AUS = lanewise(genISA+"dp4a.us", "i32 i32 i32 i32 ...", dp4a(false, true))
	DP4AUU = lanewise(genISA+"dp4a.uu", "i32 i32 i32 i32 ...", dp4a(false, false))
	UAddC  = overflowing(genISA+"uaddc", "i I I", op.Add, arith.WrapsUnsigned)
	IMulH  = lanewise(genISA+"imulH", "I I I", mulHigh(arith.Int.SExt))
	UMulH  = lanewise(genISA+"umulH", "I I I", mulHigh(arith.Int.ZExt))
	BFI    = lanewise(genISA+"bfi", "i32 i32 i32 i32 i32", total(insertField))
	UBFE   = lanewise(genISA+"ubfe", "i32 i32 i32 i32", extractField(arith.Int.ZExt))
	IBFE   = lanewise(genISA+"ibfe", "i32 i32 i32 i32", extractField(arith.Int.SExt))
	BFRev  = lanewise(genISA+"bfrev", "I I", reverse(1))
	BFN    = lanewise(genISA+"bfn", "I I I I i8", total(bitFunction))
	_      = lanewise(genISA+"firstbitHi", "i32 i32", firstBit(arith.Int.LeadingZeros))
	_      = lanewise(genISA+"firstbitLo", "i32 i32", firstBit(arith.Int.TrailingZeros))
	_      = lanewise(genISA+"firstbitShi", "i32 i32", firstBit(signBits))

	_           = lanewise(genISA+"add.rtz", "F F F", total(addTowardZero))
	_           = lanewise(genISA+"mul.rtz", "F F F", total(mulTowardZero))
	_           = lanewise(genISA+"ftof.rte", "f f", convert(arith.NearestEven))
	FToFRTZ     = lanewise(genISA+"ftof.rtz", "f f", convert(arith.TowardZero))
	_           = lanewise(genISA+"ftof.rtp", "f f", convert(arith.TowardPositive))
	_           = lanewise(genISA+"ftof.rtn", "f f", convert(arith.TowardNegative))
	F32ToF16RTZ = lanewise(genISA+"f32tof16.rtz", "float float", total(halfBitsTowardZero))
	_           = lanewise(genISA+"ROUNDNE", "F F", unary(math.RoundToEven))
	_           = lanewise(genISA+"fsat", "F F", unary(saturate))
	_           = approximate(genISA+"rsq", "F F", unary(func(v float64) float64 { return 1 / math.Sqrt(v) }))
)

// GenISA's operations across the lanes of a subgroup.
var (
	SIMDLaneID             = define(genISA+"simdLaneId", "i16", Func{})
	SIMDSize               = define(genISA+"simdSize", "i32", Func{Uniformity: AlwaysUniform})
	WaveShuffleIndex       = wave("WaveShuffleIndex", "T T i32 ...", FollowsValueOrLane)
	WaveBroadcast          = wave("WaveBroadcast", "T T i32 ...", FollowsValueOrLane)
	WaveClusteredBroadcast = wave("WaveClusteredBroadcast", "T T i32 i32 ...", Varying)
	SIMDShuffleXor         = wave("simdShuffleXor", "T T i32", Varying)
	WaveBallot             = wave("WaveBallot", "i i1 ...", AlwaysUniform)
	_                      = wave("WaveAll", "T T ...", AlwaysUniform)
	GradientX              = wave("GradientX", "F F", Varying)
	GradientY              = wave("GradientY", "F F", Varying)
	GradientXFine          = wave("GradientXfine", "F F", Varying)
	GradientYFine          = wave("GradientYfine", "F F", Varying)
	SIMDBlockRead          = define(genISA+"simdBlockRead", "_ p", Func{Effects: Reads | Convergent | Traps})
)

// GenISA's inputs and accesses to memory.
var (
	RuntimeValue = lanewise(genISA+"RuntimeValue", "_ i32", nil)
	InputVec     = define(genISA+"DCL.inputVec", "_ i32 i32", Func{})
	PairToPtr    = lanewise(genISA+"pair.to.ptr", "p i32 i32", nil)
	SamplePtr    = define(genISA+"sampleptr", "_ F F F F F p p p i32 i32 i32", Func{})
	SampleBPtr   = define(genISA+"sampleBptr", "_ F F F F F F p p p i32 i32 i32", Func{})

	LdPtr              = access("ldptr", "_ I I I I p p i32 i32 i32", ReadsArgs, FollowsArguments)
	LdRawIndexed       = access("ldraw.indexed", "_ p i32 i32 i1", ReadsArgs, FollowsArguments)
	LdRawVectorIndexed = access("ldrawvector.indexed", "_ p i32 i32 i1", ReadsArgs, FollowsArguments)
	_                  = access("storeraw.indexed", "void p i32 _ i32 i1", WritesArgs, Varying)
	TypedRead          = access("typedread", "_ p i32 i32 i32 i32", ReadsArgs, FollowsArguments)
	TypedReadMS        = access("typedreadMS", "_ p i32 i32 i32 i32", ReadsArgs, Varying)
	TypedWrite         = access("typedwrite", "void p i32 i32 i32 i32 T T T T", WritesArgs, Varying)
	TypedWriteMS       = access("typedwriteMS", "void p i32 i32 i32 i32 T T T T", WritesArgs, Varying)
	IntAtomicRaw       = access("intatomicraw", "I p i32 I i32", args|Synchronizes, Varying)
	IntAtomicTyped     = access("intatomictyped", "I p i32 i32 i32 I i32", args|Synchronizes, Varying)
	LSCFence           = access("LSCFence", "void i32 i32 i32", fence, Varying)
	LSC2DBlockPrefetch = access("LSC2DBlockPrefetch", "void i64 i32 i32 i32 i32 i32 i32 i32 i32 i32 i1 i1 i32",
		Reads|Writes, Varying)
)

func wave(name, signature string, uniformity Uniformity) *Func {
	return define(genISA+name, signature, Func{Effects: Convergent, Uniformity: uniformity})
}

func access(name, signature string, effects Effects, uniformity Uniformity) *Func {
	return define(genISA+name, signature, Func{Effects: effects | Traps, Uniformity: uniformity})
}

type extension func(x arith.Int, width int) arith.Int

// dp4a takes an accumulator, two words of four bytes, and whether to saturate.
func dp4a(firstSigned, secondSigned bool) Evaluator {
	read := func(x arith.Int, signed bool) int64 {
		if signed {
			return x.Int64()
		}
		return int64(x.Uint64())
	}
	return total(func(l Lane) arith.Int {
		signed := firstSigned || secondSigned
		sum := read(l.Args[0], signed)
		for low := 0; low < 32; low += 8 {
			sum += read(l.Args[1].Field(low, 8), firstSigned) * read(l.Args[2].Field(low, 8), secondSigned)
		}
		if saturates := len(l.Args) > 3 && !l.Args[3].IsZero(); saturates && signed {
			sum = min(max(sum, math.MinInt32), math.MaxInt32)
		} else if saturates {
			sum = min(sum, math.MaxUint32)
		}
		return arith.Sint(32, sum)
	})
}

func mulHigh(extend extension) Evaluator {
	return total(func(l Lane) arith.Int {
		width := l.Out.Width
		return extend(l.Args[0], 2*width).Mul(extend(l.Args[1], 2*width)).Field(width, width)
	})
}

// field returns the width and offset of a bit field. The hardware reads five bits of each.
func (l Lane) field() (width, offset int) {
	return int(l.Args[0].Uint64() & 31), int(l.Args[1].Uint64() & 31)
}

func insertField(l Lane) arith.Int {
	width, offset := l.field()
	mask := arith.LowMask(32, width).Shl(offset)
	return l.Args[2].Shl(offset).And(mask).Or(l.Args[3].And(mask.Not()))
}

func extractField(extend extension) Evaluator {
	return total(func(l Lane) arith.Int {
		width, offset := l.field()
		if width == 0 {
			return arith.Uint(32, 0)
		}
		return extend(l.Args[2].Field(offset, min(width, 32-offset)), 32)
	})
}

// bitFunction looks up each triple of bits in a truth table, the first operand's lowest.
func bitFunction(l Lane) arith.Int {
	result := arith.Uint(l.Out.Width, 0)
	for row := range 8 {
		term := arith.AllOnes(l.Out.Width)
		for i, x := range l.Args[:3] {
			if row>>i&1 == 0 {
				x = x.Not()
			}
			term = term.And(x)
		}
		if l.Args[3].Bit(row) {
			result = result.Or(term)
		}
	}
	return result
}

// firstBit counts bits up to the first of interest, and gives -1 if there is none.
func firstBit(run func(arith.Int) int) Evaluator {
	return total(func(l Lane) arith.Int {
		if n := run(l.Args[0]); n < l.In.Width {
			return arith.Uint(l.Out.Width, uint64(n))
		}
		return arith.AllOnes(l.Out.Width)
	})
}

func signBits(x arith.Int) int { return max(x.LeadingZeros(), x.Not().LeadingZeros()) }

func addTowardZero(l Lane) arith.Int {
	f := l.In.Format
	return f.FMA(l.Args[0], f.Bits(1), l.Args[1], arith.TowardZero)
}

func mulTowardZero(l Lane) arith.Int {
	f := l.In.Format
	return f.FMA(l.Args[0], l.Args[1], f.Neg(f.Bits(0)), arith.TowardZero)
}

func convert(mode arith.Rounding) Evaluator {
	return total(func(l Lane) arith.Int { return l.In.Format.Convert(l.Args[0], l.Out.Format, mode) })
}

// halfBitsTowardZero leaves a half in the low bits of a float.
func halfBitsTowardZero(l Lane) arith.Int {
	return arith.Single.Convert(l.Args[0], arith.Half, arith.TowardZero).ZExt(32)
}

// saturate clamps to [0, 1], and takes NaN to 0.
func saturate(v float64) float64 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}
