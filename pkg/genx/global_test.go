package genx_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/op"
)

const copiesRegion = `
@g = global <4 x i32> zeroinitializer
@h = global <4 x i32> zeroinitializer
declare <2 x i32> @llvm.genx.rdregioni(<4 x i32>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.wrregioni(<4 x i32>, <2 x i32>, i32, i32, i32, i16, i32, i1)
declare void @unknown()
define void @f(ptr %p) {
  %cast = bitcast ptr @g to ptr
  %from = load <4 x i32>, ptr %cast
  %into = load <4 x i32>, ptr @g
  %read = call <2 x i32> @llvm.genx.rdregioni(<4 x i32> %from, i32 0, i32 2, i32 1, i16 4, i32 0)
  %write = call <4 x i32> @llvm.genx.wrregioni(<4 x i32> %into, <2 x i32> %read, i32 0, i32 2, i32 1, i16 4, i32 0, i1 true)
  store <4 x i32> %write, ptr @g
  ret void
}`

func TestAccessesOfGlobals(t *testing.T) {
	f := irtest.Func(t, copiesRegion)
	holdsFor(t, f, "LoadedGlobal", func(i *edit.Inst) bool { return genx.LoadedGlobal(i) == f.Module.IR.Globals[0] }, "from into")
	holdsFor(t, f, "IsReadOfGlobal", ofValue(genx.IsReadOfGlobal), "read")
	holdsFor(t, f, "IsWriteToGlobal", ofValue(genx.IsWriteToGlobal), "write")
	for _, c := range []struct {
		old, with       string
		legal, identity bool
	}{
		{"", "", true, true},
		{"i1 true", "i1 undef", true, true},
		{"store <4 x i32> %write", "store <4 x i32> %from", false, true},
		{"i16 4, i32 0)", "i16 8, i32 0)", true, false},
		{"bitcast ptr @g", "bitcast ptr @h", true, false},
		{"%write, ptr @g", "%write, ptr @h", false, false},
		{"ptr @g", "ptr %p", false, false},
		{"  store", "  store volatile", true, false},
		{"  %into", "  call void @unknown()\n  %into", true, false},
	} {
		store := irtest.Func(t, strings.ReplaceAll(copiesRegion, c.old, c.with)).Find(op.Store)[0]
		if legal, identity := genx.IsLegalGlobalStore(store), genx.IsIdentityStore(store); legal != c.legal || identity != c.identity {
			t.Errorf("with %q: legal is %v and identity %v", c.with, legal, identity)
		}
	}
}

func TestVolatileAccessesOfARegisterVariable(t *testing.T) {
	volatile := strings.NewReplacer("load <", "load volatile <", "store <", "store volatile <").Replace(copiesRegion)
	register := strings.Replace(volatile, "zeroinitializer", `zeroinitializer "genx_volatile"`, 1)
	for source, want := range map[string]bool{volatile: false, register: true} {
		if got := genx.IsIdentityStore(irtest.Func(t, source).Find(op.Store)[0]); got != want {
			t.Errorf("IsIdentityStore is %v in %s", got, source)
		}
	}
}

func TestMayWriteBetween(t *testing.T) {
	const source = `
@g = global [2 x i32] zeroinitializer
@h = global i32 0
declare void @llvm.genx.vstore(i32, ptr)
define void @f(i1 %c, ptr %p) {
entry:
  ; before
  %first = load i32, ptr @g
  ; entry
  %near = load i32, ptr @g
  br i1 %c, label %side, label %loop
side:
  %aside = load i32, ptr @g
  ; side
  br label %loop
loop:
  %far = load i32, ptr @g
  ; loop
  br i1 %c, label %loop, label %out
out:
  ; out
  ret void
}`
	for _, c := range []struct{ place, write, want string }{
		{"before", "store i32 1, ptr @g", ""},
		{"out", "store i32 1, ptr @g", ""},
		{"entry", "store i32 1, ptr @h", ""},
		{"entry", "store i32 1, ptr getelementptr (i32, ptr @g, i32 1)", "near aside far"},
		{"side", "call void @llvm.genx.vstore(i32 1, ptr @g)", "far"},
		{"loop", "store i32 1, ptr %p", "far"},
	} {
		f := irtest.Func(t, strings.Replace(source, "; "+c.place, c.write, 1))
		first := irtest.Named(t, f, "first")
		g := f.Module.IR.Globals[0]
		holdsFor(t, f, c.write+" at "+c.place, func(i *edit.Inst) bool { return alias.MayWriteBetween(first, i, g) }, c.want)
		holdsFor(t, f, "the other way round", func(i *edit.Inst) bool { return alias.MayWriteBetween(i, first, g) }, c.want)
		if !alias.MayWriteBetween(irtest.Named(t, f, "aside"), irtest.Named(t, f, "far"), g) {
			t.Error("of two loads on different paths nothing is known")
		}
	}
}

func TestIsRealGlobal(t *testing.T) {
	f := irtest.Func(t, `
@real.plain = global i32 0
@registers = global i32 0 "genx_volatile"
@predefined = external global i32 "VCPredefinedVariable"
@format = constant [2 x i8] c"a\00"
@format.gep = constant [2 x i8] c"b\00"
@real.loaded = constant [2 x i8] c"c\00"
@real.unused = constant [2 x i8] c"d\00"
declare i32 @llvm.genx.print.format.index(ptr)
define void @f() {
  call i32 @llvm.genx.print.format.index(ptr @format)
  %start = getelementptr [2 x i8], ptr @format.gep, i32 0, i32 0
  call i32 @llvm.genx.print.format.index(ptr %start)
  call i32 @llvm.genx.print.format.index(ptr @real.loaded)
  load i8, ptr @real.loaded
  ret void
}`)
	for _, global := range f.Module.IR.Globals {
		if got := genx.IsRealGlobal(f.Module, global); got != strings.HasPrefix(global.GlobalName, "real") {
			t.Errorf("IsRealGlobal(%s) = %v", global.Ident(), got)
		}
	}
}
