package llopt_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
)

func ExampleOptimize() {
	const source = `
define i32 @answer() {
  %half = mul i32 3, 7
  %whole = shl i32 %half, 1
  ret i32 %whole
}`
	result, err := llopt.Optimize(context.Background(), "answer.ll", source,
		llopt.Options{Passes: []string{"igc-const-prop"}, Check: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Text())
	fmt.Println(result.Check.Results[0].Verdict)
	// Output:
	// define i32 @answer() {
	//   ret i32 42
	// }
	// agrees
}

func ExampleOptimize_error() {
	_, err := llopt.Optimize(context.Background(), "bad.ll", "define i32 @f() {\n  ret i32 %x\n}", llopt.Options{})
	if bad, ok := errors.AsType[*irtext.Error](err); ok {
		fmt.Println(bad.Line, bad.Column, bad.Message)
	}
	// Output: 2 11 %x is not defined
}

// A module built with llir's API is changed in place.
func ExampleOptimizeModule() {
	m := ir.NewModule()
	m.TargetTriple = "amdgcn-amd-amdhsa"
	pair := ir.NewParam("pair", types.NewPointer(types.Float))
	body := m.NewFunc("sum", types.Float, pair).NewBlock("entry")
	first := body.NewLoad(types.Float, pair)
	first.Align = 4
	second := body.NewLoad(types.Float, body.NewGetElementPtr(types.Float, pair, constant.NewInt(types.I64, 1)))
	body.NewRet(body.NewFAdd(first, second))

	if _, err := llopt.OptimizeModule(context.Background(), m, llopt.Options{}); err != nil {
		log.Fatal(err)
	}
	for _, inst := range body.Insts {
		fmt.Println(inst.LLString())
	}
	// Output:
	// %0 = bitcast float* %pair to <2 x float>*
	// %1 = load <2 x float>, <2 x float>* %0, align 4
	// %2 = extractelement <2 x float> %1, i32 0
	// %3 = extractelement <2 x float> %1, i32 1
	// %4 = fadd float %2, %3
}
