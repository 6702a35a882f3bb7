package irx

import (
	"slices"

	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/op"
)

var (
	intPreds = [...]op.Pred{
		enum.IPredEQ: op.EQ, enum.IPredNE: op.NE,
		enum.IPredSGE: op.SGE, enum.IPredSGT: op.SGT, enum.IPredSLE: op.SLE, enum.IPredSLT: op.SLT,
		enum.IPredUGE: op.UGE, enum.IPredUGT: op.UGT, enum.IPredULE: op.ULE, enum.IPredULT: op.ULT,
	}
	floatPreds = [...]op.Pred{
		enum.FPredFalse: op.FFalse, enum.FPredTrue: op.FTrue, enum.FPredORD: op.FORD, enum.FPredUNO: op.FUNO,
		enum.FPredOEQ: op.FOEQ, enum.FPredOGE: op.FOGE, enum.FPredOGT: op.FOGT,
		enum.FPredOLE: op.FOLE, enum.FPredOLT: op.FOLT, enum.FPredONE: op.FONE,
		enum.FPredUEQ: op.FUEQ, enum.FPredUGE: op.FUGE, enum.FPredUGT: op.FUGT,
		enum.FPredULE: op.FULE, enum.FPredULT: op.FULT, enum.FPredUNE: op.FUNE,
	}
	fastMathFlags = [...]op.Flags{
		enum.FastMathFlagAFn: op.AFn, enum.FastMathFlagARcp: op.ARcp, enum.FastMathFlagContract: op.Contract,
		enum.FastMathFlagFast: op.Fast, enum.FastMathFlagNInf: op.NInf, enum.FastMathFlagNNaN: op.NNaN,
		enum.FastMathFlagNSZ: op.NSZ, enum.FastMathFlagReassoc: op.Reassoc,
	}

	// Every set of flags in llir's form, to be shared by all instructions.
	overflowLists = [...][]enum.OverflowFlag{
		nil, {enum.OverflowFlagNUW}, {enum.OverflowFlagNSW}, {enum.OverflowFlagNUW, enum.OverflowFlagNSW},
	}
	fastMathLists = func() (lists [op.Fast + 1][]enum.FastMathFlag) {
		for set := op.Flags(1); set < op.Fast; set++ {
			lowest := enum.FastMathFlag(slices.Index(fastMathFlags[:], set&-set))
			lists[set] = slices.Clip(append([]enum.FastMathFlag{lowest}, lists[set&(set-1)]...))
		}
		lists[op.Fast] = []enum.FastMathFlag{enum.FastMathFlagFast}
		return lists
	}()
)

func llirIntPred(pred op.Pred) enum.IPred   { return enum.IPred(slices.Index(intPreds[:], pred)) }
func llirFloatPred(pred op.Pred) enum.FPred { return enum.FPred(slices.Index(floatPreds[:], pred)) }

func fromOverflow(list []enum.OverflowFlag) (flags op.Flags) {
	for _, flag := range list {
		if flag == enum.OverflowFlagNSW {
			flags |= op.NSW
		} else {
			flags |= op.NUW
		}
	}
	return flags
}

func flagIf(set bool, flag op.Flags) op.Flags {
	if set {
		return flag
	}
	return 0
}
