package genx_test

import (
	"fmt"
	"log"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/target"
)

// open returns the first function of a module, ready for editing.
func open(source string) *edit.Func {
	m, err := irtext.Parse("example", source)
	if err != nil {
		log.Fatal(err)
	}
	machine, err := target.Of(m, "dg2")
	if err != nil {
		log.Fatal(err)
	}
	return edit.Open(m, machine, 1).Funcs()[0]
}

func show(f *edit.Func) {
	f.Module.Sync()
	fmt.Println(irtext.FuncString(f.IR))
}

// The second column of a matrix of four rows of four.
func ExampleRegion_Read() {
	f := open(`define <4 x float> @column(<16 x float> %matrix) { ret <4 x float> undef }`)
	matrix := f.Params[0]
	ret := f.Entry().Terminator()

	column := genx.Whole(matrix.Type(), f.Module.Target.Layout).Row(1, 4, 4)
	ret.SetOperand(0, column.Read(edit.Before(ret), matrix))

	show(f)
	// Output:
	// define <4 x float> @column(<16 x float> %matrix) {
	//   %1 = call <4 x float> @llvm.genx.rdregionf.v4f32.v16f32.i16(<16 x float> %matrix, i32 0, i32 4, i32 4, i16 4, i32 undef)
	//   ret <4 x float> %1
	// }
}

func ExampleShuffle_RegionPrefix() {
	f := open(`define <5 x i16> @f(<8 x i16> %x, <8 x i16> %y) {
	  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <5 x i32> <i32 1, i32 2, i32 4, i32 5, i32 9>
	  ret <5 x i16> %r
	}`)
	shuffle, _ := genx.ShuffleOf(f.Entry().First())

	for start := 0; start < len(shuffle.Mask); {
		operand, r, _ := shuffle.RegionPrefix(start)
		fmt.Printf("%d lanes of operand %d: <%d;%d,%d> at byte %d\n", r.Lanes, operand, r.VStride, r.Width, r.Stride, r.Offset)
		start += r.Lanes
	}
	// Output:
	// 4 lanes of operand 0: <3;2,1> at byte 2
	// 1 lanes of operand 1: <0;1,0> at byte 2
}

// Swapping the words of an i64 rotates it by 32 bits.
func ExampleCut() {
	f := open(`define i64 @rotate(i64 %x) { ret i64 undef }`)
	x := f.Params[0]
	ret := f.Entry().Terminator()

	b := edit.Before(ret)
	low, high := genx.Words.Split(b, x)
	ret.SetOperand(0, genx.Words.Join(b, high, low, x.Type()))

	show(f)
	// Output:
	// define i64 @rotate(i64 %x) {
	//   %1 = bitcast i64 %x to <2 x i32>
	//   %2 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %1, i32 0, i32 1, i32 2, i16 0, i32 undef)
	//   %3 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %1, i32 0, i32 1, i32 2, i16 4, i32 undef)
	//   %4 = call <2 x i32> @llvm.genx.wrregioni.v2i32.v1i32.i16.i1(<2 x i32> undef, <1 x i32> %3, i32 0, i32 1, i32 2, i16 0, i32 undef, i1 true)
	//   %5 = call <2 x i32> @llvm.genx.wrregioni.v2i32.v1i32.i16.i1(<2 x i32> %4, <1 x i32> %2, i32 0, i32 1, i32 2, i16 4, i32 undef, i1 true)
	//   %6 = bitcast <2 x i32> %5 to i64
	//   ret i64 %6
	// }
}

func ExampleLoopsTogether() {
	f := open(`define void @f(i1 %c) {
	entry: br label %head
	exit:  ret void
	body:  br label %head
	head:  br i1 %c, label %exit, label %body
	}`)
	genx.LoopsTogether(f).Apply()

	for b := range f.Blocks() {
		fmt.Print(b.Name(), " ")
	}
	// Output: entry head body exit
}

func ExampleParseConstraints() {
	list, err := genx.ParseConstraints("=^rw,0,n")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(list[1].Kind == genx.RawRegister, list[0].TiedTo, list.Has(genx.Float))
	// Output: true 1 false
}
