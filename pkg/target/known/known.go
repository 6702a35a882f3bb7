// Package known is the one table of functions that llopt understands by name:
// LLVM's intrinsics, IGC's GenISA and GenX intrinsics, OpenCL's builtins,
// NVIDIA's and AMD's intrinsics and math libraries, and the C library.
// The verifier, the folder, the analyses and the interpreter all read it.
package known

import (
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
)

// Func is a row of the table. Rows are compared by identity and never change.
type Func struct {
	// Name is the name without type suffixes or mangling.
	Name    string
	Effects Effects
	// Uniformity says when all lanes of a subgroup get the same result.
	Uniformity Uniformity
	// Eval, if not nil, computes one lane of the result from one lane of each argument.
	Eval Evaluator
	// Second, if not nil, computes the other member of a result that is a pair.
	Second Evaluator
	// Approximate marks a result that an implementation may round differently.
	Approximate bool

	signature string
	intrinsic *Func
}

// Uniformity relates the lanes of a call's result to those of its arguments.
type Uniformity uint8

// The kinds of uniformity.
const (
	Varying Uniformity = iota
	// FollowsArguments is uniform when all the arguments are.
	FollowsArguments
	// FollowsValueOrLane is uniform when either of the first two arguments is.
	FollowsValueOrLane
	AlwaysUniform
)

// Lane holds the operands of one evaluation.
type Lane struct {
	Args []arith.Int
	// In is the type of the first argument, and Out that of the result.
	In, Out arith.Kind
}

// Evaluator computes a lane of a result.
type Evaluator func(Lane) (arith.Int, arith.Outcome)

// table is filled while the package initializes, and only read afterwards.
var table = map[string]*Func{}

// define adds a row. For the notation of signatures see Fits.
func define(name, signature string, row Func) *Func {
	row.Name = name
	row.signature = signature
	table[name] = &row
	return &row
}

// lanewise defines a pure function that works on each lane of a vector alone.
func lanewise(name, signature string, eval Evaluator) *Func {
	return define(name, signature, Func{Effects: Pure, Uniformity: FollowsArguments, Eval: eval})
}

const genXPrefix = "llvm.genx."

// Of returns the row for a declaration, or nil.
func Of(f *ir.Func) *Func {
	if len(f.Blocks) > 0 {
		return nil
	}
	row := Named(f.GlobalName)
	switch {
	case row == nil || row.IsIntrinsic():
		return row
	case !row.Fits(f.Sig) || irx.HasAttr(f.FuncAttrs, "nobuiltin"):
		return nil
	case !strings.HasPrefix(row.Name, "__") && !isOpenCL(f): // elsewhere the name is the user's to take
		return nil
	}
	return row
}

// Named returns the row for a symbol, or nil. For GenISA it takes the longest
// known name and ignores the rest, as IGC does, so a caller that needs the
// usual parameters must ask Fits.
func Named(symbol string) *Func {
	if mangled, ok := strings.CutPrefix(symbol, "_Z"); ok {
		rest := strings.TrimLeft(mangled, "0123456789")
		length, err := strconv.Atoi(mangled[:len(mangled)-len(rest)])
		if err != nil || length > len(rest) {
			return nil
		}
		row := table[rest[:length]]
		if row == nil || !row.hasMangling(rest[length:]) {
			return nil
		}
		return row
	}
	if isDeviceMath(symbol) {
		return deviceMath()[symbol]
	}
	if !strings.HasPrefix(symbol, "llvm.") && !strings.HasPrefix(symbol, "__") {
		return nil
	}
	for table[symbol] == nil {
		dot := strings.LastIndexByte(symbol, '.')
		if dot < 0 || !strings.HasPrefix(symbol, genXPrefix) && !strings.ContainsAny(symbol[dot:], "0123456789") {
			return nil
		}
		symbol = symbol[:dot]
	}
	return table[symbol]
}

// IsIntrinsic reports whether the name starts with "llvm.".
func (f *Func) IsIntrinsic() bool { return strings.HasPrefix(f.Name, "llvm.") }

// IsGenX reports whether a symbol names one of Intel's intrinsics, known or not.
func IsGenX(symbol string) bool { return strings.HasPrefix(symbol, genXPrefix) }

// Symbol returns the name of the intrinsic with a suffix for each overloaded type.
func (f *Func) Symbol(overloads ...types.Type) string {
	name := f.Name
	for _, t := range overloads {
		name += "." + suffix(t)
	}
	return name
}

func suffix(t types.Type) string {
	switch t := t.(type) {
	case *types.FloatType:
		switch t.Kind {
		case irx.FloatKindBFloat:
			return "bf16"
		case types.FloatKindPPC_FP128:
			return "ppcf128"
		}
		return "f" + strconv.Itoa(irx.ScalarBits(t))
	case *types.PointerType:
		if irx.IsOpaque(t) {
			return "p" + strconv.Itoa(int(t.AddrSpace))
		}
		return "p" + strconv.Itoa(int(t.AddrSpace)) + suffix(t.ElemType)
	case *types.VectorType:
		if t.Scalable {
			return "nxv" + strconv.Itoa(int(t.Len)) + suffix(t.ElemType)
		}
		return "v" + strconv.Itoa(int(t.Len)) + suffix(t.ElemType)
	case *types.ArrayType:
		return "a" + strconv.Itoa(int(t.Len)) + suffix(t.ElemType)
	case *types.StructType:
		if t.TypeName != "" {
			return t.TypeName
		}
		name := "s" + strconv.Itoa(len(t.Fields))
		for _, field := range t.Fields {
			name += suffix(field)
		}
		return name
	case *types.VoidType:
		return "isVoid"
	}
	return irx.TypeString(t)
}

// Fits reports whether sig is a type that the function can have.
//
// A signature lists the result and then the parameters. I, F and T are an
// integer, a float or any type, scalar or vector, and the same wherever they
// stand; i, f and _ are the same without that tie. p is a pointer, v a vector
// of the result's type, and any other word a type as LLVM spells it. A last
// "..." allows more parameters.
func (f *Func) Fits(sig *types.FuncType) bool {
	var tied types.Type
	n := 0
	for word := range strings.FieldsSeq(f.signature) {
		if word == "..." {
			return true
		}
		if n > len(sig.Params) {
			return false
		}
		t := sig.RetType
		if n > 0 {
			t = sig.Params[n-1]
		}
		n++
		if tied == nil && (word == "I" || word == "F" || word == "T") {
			tied = t
		}
		if !fits(word, t, tied, sig.RetType) {
			return false
		}
	}
	return n == 1+len(sig.Params)
}

func fits(word string, t, tied, result types.Type) bool {
	switch word {
	case "T":
		return irx.Equal(t, tied)
	case "I", "F":
		return irx.Equal(t, tied) && fits(strings.ToLower(word), t, tied, result)
	case "i":
		return types.IsInt(irx.Scalar(t))
	case "f":
		return types.IsFloat(irx.Scalar(t))
	case "p":
		return types.IsPointer(t)
	case "v":
		return types.IsVector(t) && irx.Equal(irx.Scalar(t), result)
	}
	return word == "_" || word == irx.TypeString(t)
}
