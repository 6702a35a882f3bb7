package llopt_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/verify"
)

// verbatim is an instruction of a user's own, as llir's irutil.Comment is.
type verbatim struct {
	ir.Instruction
	text string
}

func (v *verbatim) LLString() string       { return v.text }
func (*verbatim) Operands() []*value.Value { return nil }

// Front ends wrap llir's values and types in their own.
type (
	wrappedValue    struct{ value.Value }
	wrappedConstant struct{ constant.Constant }
	wrappedType     struct{ types.Type }
)

// site is the start of a module with the function "i64 @f(i64 %x)".
type site struct {
	*ir.Block
	m *ir.Module
	f *ir.Func
	x *ir.Param
}

func newSite() site {
	s := site{m: ir.NewModule(), x: ir.NewParam("x", types.I64)}
	s.m.DataLayout = "e"
	s.f = s.m.NewFunc("f", types.I64, s.x)
	s.Block = s.f.NewBlock("")
	return s
}

func i32(n int64) *constant.Int { return constant.NewInt(types.I32, n) }
func i64(n int64) *constant.Int { return constant.NewInt(types.I64, n) }

// oddModules are valid as llir prints them, though their structs say something else. Each returns the result of @f.
var oddModules = map[string]func(s site) value.Value{
	"literal of another width": func(s site) value.Value { return s.NewAdd(s.x, i32(-1)) },
	"literal that wraps": func(s site) value.Value {
		return s.NewZExt(constant.NewInt(types.I8, 300), types.I64)
	},
	"null of another type": func(s site) value.Value {
		isNull := s.NewICmp(enum.IPredEQ, s.NewIntToPtr(s.x, types.I64Ptr), constant.NewNull(types.I8Ptr))
		return s.NewZExt(isNull, types.I64)
	},
	"float that llir cuts short": func(s site) value.Value {
		return s.NewZExt(s.NewBitCast(constant.NewFloat(types.Float, 0.1), types.I32), types.I64)
	},
	"initializer of another type": func(s site) value.Value {
		g := s.m.NewGlobal("g", types.I64)
		g.Init = i32(7)
		g.Immutable = true
		return s.NewLoad(types.I64, g)
	},
	"comment": func(s site) value.Value {
		s.Insts = append(s.Insts, &verbatim{text: "; line 1"})
		return s.NewAdd(s.x, s.x)
	},
	"instruction as text": func(s site) value.Value {
		s.Insts = append(s.Insts, &verbatim{text: "%twice = shl i64 %x, 1"})
		return ir.NewParam("twice", types.I64)
	},
	"inline assembly with too few parameters": func(s site) value.Value {
		return s.NewCall(ir.NewInlineAsm(types.NewPointer(types.NewFunc(types.I64)), "mov $1, $0", "=r,r"), s.x)
	},
	"function of another module": func(s site) value.Value {
		s.m.NewFunc("labs", types.I64, ir.NewParam("", types.I64))
		return s.NewCall(ir.NewFunc("labs", types.I64, ir.NewParam("", types.I64)), s.x)
	},
	"global of another module, in a constant": func(s site) value.Value {
		s.m.NewGlobalDef("g", i64(1)).Immutable = true
		other := ir.NewGlobalDef("g", i64(2))
		other.Immutable = true
		pointer := s.m.NewGlobalDef("pointer", other)
		pointer.Immutable = true
		return s.NewLoad(types.I64, s.NewLoad(types.I64Ptr, pointer))
	},
	"parameter by name": func(s site) value.Value { return s.NewMul(ir.NewParam("x", types.I64), i64(3)) },
	"parameter of two functions": func(s site) value.Value {
		s.m.NewFunc("g", types.I64, ir.NewParam("", types.I8), s.x).NewBlock("").NewRet(s.x)
		return s.x
	},
	"parameter added later": func(s site) value.Value {
		s.f.Params = append(s.f.Params, ir.NewParam("y", types.I64))
		return s.NewAdd(s.x, s.f.Params[1])
	},
	"struct by name": func(s site) value.Value {
		s.m.NewTypeDef("pair", types.NewStruct(types.I64, types.I8))
		other := &types.StructType{TypeName: "pair", Fields: []types.Type{types.I8, types.I8}}
		second := s.NewGetElementPtr(other, constant.NewNull(types.NewPointer(other)), i32(0), i32(1))
		return s.NewPtrToInt(second, types.I64)
	},
	"named integer": func(s site) value.Value {
		return s.NewAdd(constant.NewInt(s.m.NewTypeDef("word", types.NewInt(64)).(*types.IntType), 1), i32(2))
	},
	"attribute group by number": func(s site) value.Value {
		s.m.AttrGroupDefs = []*ir.AttrGroupDef{{FuncAttrs: []ir.FuncAttribute{ir.AlignStack(16)}}}
		g := s.m.NewFunc("g", types.Void)
		g.FuncAttrs = []ir.FuncAttribute{&ir.AttrGroupDef{FuncAttrs: []ir.FuncAttribute{
			enum.FuncAttrReadNone, enum.FuncAttrWillReturn, enum.FuncAttrNoUnwind,
		}}}
		s.NewCall(g)
		return s.x
	},
	"metadata by number": func(s site) value.Value {
		s.m.MetadataDefs = []metadata.Definition{&metadata.Tuple{Fields: []metadata.Field{i64(0), i64(9)}}}
		load := s.NewLoad(types.I64, s.NewIntToPtr(s.x, types.I64Ptr))
		load.Metadata = ir.Metadata{{Name: "range", Node: &metadata.Tuple{Fields: []metadata.Field{i8(0), i8(1)}}}}
		return load
	},
	"wrapped value":      func(s site) value.Value { return wrappedValue{s.NewAdd(s.x, s.x)} },
	"wrapped constant":   func(s site) value.Value { return s.NewAdd(wrappedConstant{i64(2)}, i64(3)) },
	"wrapped type":       func(s site) value.Value { return s.NewZExt(i32(1), wrappedType{types.I64}) },
	"argument elsewhere": func(s site) value.Value { return ir.NewArg(s.NewAdd(s.x, s.x)) },
	"stale type": func(s site) value.Value {
		s.NewAdd(i32(1), i32(2)).X = s.x
		return s.x
	},
	"no pointer type spelled": func(s site) value.Value {
		s.NewAlloca(types.I8)
		return s.NewAdd(s.x, i32(1))
	},
}

func i8(n int64) *constant.Int { return constant.NewInt(types.I8, n) }

func canonical(t *testing.T, text string) string {
	t.Helper()
	m, err := irtext.Parse("llir's text", text)
	if err != nil {
		t.Fatal(err)
	}
	return irtext.String(m)
}

func TestAModuleMeansWhatLLIRPrints(t *testing.T) {
	options := llopt.Options{Passes: []string{"igc-const-prop", "dce"}}
	for name, build := range oddModules {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			s.NewRet(build(s))
			before := s.m.String()
			want := must(llopt.Optimize(t.Context(), name, before, options)).Text()
			if _, err := llopt.OptimizeModule(t.Context(), s.m, options); err != nil {
				t.Fatal(err)
			}
			after := s.m.String()
			if canonical(t, after) != want {
				t.Errorf("got\n%s\nwant\n%s", after, want)
			}
			if s.m.Funcs[0] != s.f || s.f.Blocks[0] != s.Block || s.f.Params[0] != s.x || s.f.Parent != s.m {
				t.Error("the function, its block or its parameter was replaced")
			}
			for _, text := range []string{before, after} {
				testenv.Run(t, text, "opt-14", "-verify", "-disable-output")
			}
		})
	}
}

func TestAPlainModuleKeepsItsInstructions(t *testing.T) {
	s := newSite()
	s.m.NewGlobal("declared", types.I8)
	sum := s.NewAdd(s.x, i64(1))
	s.NewRet(sum)
	must(llopt.OptimizeModule(t.Context(), s.m, llopt.Options{Passes: []string{"verify"}}))
	if s.Insts[0] != sum {
		t.Error("the module was read again")
	}
	if text := s.m.String(); !strings.Contains(text, "@declared = external global i8") {
		t.Errorf("got\n%s", text)
	}
}

// The fixtures that llir can parse have much syntax. A comment sends each through its text.
func TestRereadModulesPrintAlike(t *testing.T) {
	compared := 0
	for _, path := range slices.Concat(must(filepath.Glob("../../fixtures/*/*.ll")),
		must(filepath.Glob("../irtext/testdata/*/*.ll"))) {
		file, err := irtext.ReadWithLLIR(path, string(must(os.ReadFile(path))))
		if err != nil || verify.Module(file.Module, 1) != nil {
			continue
		}
		m := file.Module
		defined := slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return len(f.Blocks) > 0 })
		if defined < 0 {
			continue
		}
		entry := m.Funcs[defined].Blocks[0]
		entry.Insts = append(entry.Insts, &verbatim{text: "; a comment"})
		want := canonical(t, m.String())
		if _, err := llopt.OptimizeModule(t.Context(), m, llopt.Options{Passes: []string{"verify"}}); err != nil {
			t.Errorf("%s: %v", path, err)
		} else if got := canonical(t, m.String()); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", path, got, want)
		}
		compared++
	}
	if compared < 20 {
		t.Errorf("only %d files were compared", compared)
	}
}

func TestErrorsShowTheInstruction(t *testing.T) {
	for want, damage := range map[string]func(s site){
		"@f, instruction 3: %y is not defined\n  %2 = mul i64 %x, %y": func(s site) {
			s.Insts = append(s.Insts, &verbatim{text: "; two\n; lines"})
			s.NewAdd(s.x, i32(1)) // valid as text, and so not the one to blame
			s.NewRet(s.NewMul(s.x, ir.NewParam("y", types.I64)))
		},
		"@f, instruction 2: the returned value has type i1, not i64\n  ret i1 true": func(s site) {
			s.m.NewGlobalDef("g", i32(0))
			next := s.f.NewBlock("next")
			s.NewBr(next)
			next.NewRet(constant.True)
		},
		"@f: block %0 has no terminator": func(site) {},
		"@f, instruction 1: this is malformed": func(s site) {
			s.Insts = append(s.Insts, &ir.InstAdd{})
			s.NewRet(s.x)
		},
		"@g: ": func(s site) {
			s.m.NewGlobalDef("g", &constant.Array{Typ: types.NewArray(2, types.I8), Elems: []constant.Constant{i32(1)}})
			s.NewRet(s.x)
		},
		"%missing is not defined\n  %T = type { %missing }": func(s site) {
			s.m.NewTypeDef("T", types.NewStruct(&types.StructType{TypeName: "missing"}))
			s.NewRet(s.x)
		},
		"layout": func(s site) {
			s.m.DataLayout = "p:3"
			s.NewRet(s.x)
		},
	} {
		s := newSite()
		damage(s)
		_, err := llopt.OptimizeModule(t.Context(), s.m, llopt.Options{})
		invalid, ok := errors.AsType[*verify.Error](err)
		if !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %T %v\nwant %s", err, err, want)
		} else if strings.HasPrefix(want, "@f") && invalid.Global != s.f {
			t.Errorf("%v blames a function that is not the user's", err)
		}
	}
	_, err := llopt.OptimizeModule(t.Context(), ir.NewModule(), llopt.Options{Passes: []string{"dec"}})
	if _, ok := errors.AsType[*llopt.UsageError](err); !ok {
		t.Errorf("an unknown pass gives %T %v", err, err)
	}
}

// rewriteAdd runs a pass that replaces the add in "%x + %x".
func rewriteAdd(t *testing.T, rewrite func(b *edit.Builder, x edit.Value) edit.Value) (*ir.Module, error) {
	t.Helper()
	p := &pass.Pass{Name: "p", Rules: []*pass.Rule{{
		Name:    "r",
		On:      []op.Code{op.Add},
		Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value { return rewrite(edit.Before(i), i.Operand(0)) },
	}}}
	m := must(asm.ParseString("input", `define i64 @f(i64 %x) {
  %y = add i64 %x, %x
  ret i64 %y
  uselistorder i64 %x, { 1, 0 }
}`))
	_, err := llopt.OptimizeModule(t.Context(), m, llopt.Options{Custom: []*pass.Pass{p}, Passes: []string{"p"}})
	return m, err
}

func TestLLIRPrintsWhateverFlagsAPassSets(t *testing.T) {
	m, err := rewriteAdd(t, func(b *edit.Builder, x edit.Value) edit.Value {
		odd := b.With(op.Disjoint).BinaryInt(op.Or, b.With(op.NUW).BinaryInt(op.Shl, x, 1), 1)
		return b.With(op.NNeg).Cast(op.ZExt, b.With(op.NoWrap).Cast(op.Trunc, odd, types.I32), types.I64)
	})
	if err != nil {
		t.Fatal(err)
	}
	text := m.String()
	if !strings.Contains(text, "shl nuw i64 %x, 1") || !strings.Contains(text, "or i64 %1, 1\n") {
		t.Errorf("got\n%s", text)
	}
	testenv.Run(t, text, "opt-14", "-verify", "-disable-output")
}

func TestWhatLLIRCannotPrintIsAFault(t *testing.T) {
	_, err := rewriteAdd(t, func(b *edit.Builder, x edit.Value) edit.Value {
		return b.Cast(op.FPToSI, b.Cast(op.SIToFP, x, irx.BFloat), types.I64)
	})
	_, ok := errors.AsType[*pass.Fault](err)
	if !ok || !strings.Contains(err.Error(), "bfloat, which llir cannot print") {
		t.Errorf("got %T %v", err, err)
	}
}

func TestAModuleThatLLOptReadKeepsItsSyntax(t *testing.T) {
	m := must(irtext.Parse("input",
		"define i8 @f(ptr %p) {\n%x = load i8, ptr %p\n%y = or disjoint i8 %x, 1\nret i8 %y\n}"))
	if text := must(llopt.OptimizeModule(t.Context(), m, llopt.Options{})).Text(); !strings.Contains(text, "disjoint") {
		t.Errorf("got\n%s", text)
	}
}
