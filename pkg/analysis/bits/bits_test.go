package bits_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

const width = 4

// randomProgram returns straight-line arithmetic on two numbers, of which %y is never poison.
func randomProgram(r *rand.Rand) string {
	names := []string{"%x", "%y"}
	codes := op.Where(op.Code.IsIntBinary)
	operand := func() string {
		if r.IntN(3) == 0 {
			return strconv.Itoa(r.IntN(1 << width))
		}
		return names[r.IntN(len(names))]
	}
	text := "define void @f(i4 %x, i4 noundef %y) {\n"
	for n := range 8 {
		name := fmt.Sprintf("%%v%d", n)
		code := codes[r.IntN(len(codes))]
		switch r.IntN(8) {
		case 0:
			text += fmt.Sprintf("%[1]s.in = trunc i4 %[2]s to i2\n%[1]s = %[3]s i2 %[1]s.in to i4\n", name, operand(), []op.Code{op.ZExt, op.SExt}[r.IntN(2)])
		case 1:
			text += fmt.Sprintf("%[1]s.in = icmp ult i4 %[2]s, %[3]s\n%[1]s = select i1 %[1]s.in, i4 %[4]s, i4 %[5]s\n", name, operand(), operand(), operand(), operand())
		default:
			flags := code.Flags() & op.Flags(r.Uint32()&r.Uint32())
			text += fmt.Sprintf("%s = %s%s i4 %s, %s\n", name, code, flags.Append(nil), operand(), operand())
		}
		names = append(names, name)
	}
	return text + "ret void\n}"
}

// execution holds the constant that each value took. It is nil after undefined behaviour.
type execution map[edit.Value]edit.Value

func execute(f *edit.Func, x, y edit.Value) execution {
	e := execution{f.Params[0]: x, f.Params[1]: y}
	folder := f.Folder()
	for i := f.Entry().First(); i.Op() != op.Ret; i = i.Next() {
		operand := func(n int) edit.Value { return cmp.Or(e[i.Operand(n)], i.Operand(n)) }
		switch code := i.Op(); {
		case code.IsCast():
			e[i] = folder.Cast(code, 0, operand(0), i.Type())
		case code == op.ICmp:
			e[i] = folder.Compare(i.Pred(), 0, operand(0), operand(1))
		case code == op.Select:
			e[i] = folder.Select(operand(0), operand(1), operand(2))
		default:
			e[i] = folder.Binary(code, i.Flags(), operand(0), operand(1))
		}
		if e[i] == nil {
			return nil
		}
	}
	return e
}

func allExecutions(f *edit.Func) (all []execution) {
	t := irx.IntType(width)
	for y := range int64(1 << width) {
		all = append(all, execute(f, irx.Poison(t), irx.Int(t, y)))
		for x := range int64(1 << width) {
			all = append(all, execute(f, irx.Int(t, x), irx.Int(t, y)))
		}
	}
	return slices.DeleteFunc(all, func(e execution) bool { return e == nil })
}

func TestClaimsHoldOnEveryInput(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		source := randomProgram(r)
		f := irtest.Func(t, source)
		executions := allExecutions(f)
		insts := f.Find(op.Where(op.Code.IsPure)...)
		for _, i := range insts {
			claim := bits.Of(i)
			isDefined := bits.IsDefined(i)
			poisoned := slices.DeleteFunc(slices.Clone(insts), func(other *edit.Inst) bool { return !bits.ImpliesPoison(i, other) })
			for _, e := range executions {
				v, isNumber := irx.IntOf(e[i])
				switch {
				case isNumber && (!v.And(claim.Zeros).IsZero() || !v.Not().And(claim.Ones).IsZero()):
					t.Fatalf("%s can be %v, but has the known zeros %v and ones %v:\n%s", i.Ident(), v, claim.Zeros, claim.Ones, source)
				case !isNumber && isDefined:
					t.Fatalf("%s can be poison:\n%s", i.Ident(), source)
				case !isNumber && slices.ContainsFunc(poisoned, func(other *edit.Inst) bool { return !irx.IsPoison(e[other]) }):
					t.Fatalf("%s can be poison without all of %v:\n%s", i.Ident(), poisoned, source)
				}
			}
		}
	}
}

const facts = `
define void @f(i8 %x, i8 noundef %y, i2 %narrow, ptr %p, <2 x i8> noundef %v) {
entry:
  %shifted = shl i8 %x, 3
  %sum = add i8 %shifted, 5
  %extended = zext i2 %narrow to i8
  %product = mul i8 %extended, 6
  %remainder = urem i8 %x, 10
  %frozen = freeze i8 %x
  %wrapping = add nsw i8 %y, 1
  %loaded = load i8, ptr %p
  %promised = load i8, ptr %p, !noundef !{}
  %holed = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 undef>
  br label %loop
loop:
  %index = phi i8 [ 8, %entry ], [ %next, %loop ]
  %next = add i8 %index, 4
  br label %loop
}`

func TestKnownBits(t *testing.T) {
	values := irtest.Values(irtest.Func(t, facts))
	for name, want := range map[string]string{
		"shifted": "?????000", "sum": "?????101", "extended": "000000??", "product": "000????0", "remainder": "0000????", "index": "??????00",
	} {
		claim := bits.Of(values[name])
		got := []byte("????????")
		for n := range got {
			if claim.Zeros.Bit(7 - n) {
				got[n] = '0'
			} else if claim.Ones.Bit(7 - n) {
				got[n] = '1'
			}
		}
		if string(got) != want {
			t.Errorf("%%%s has the bits %s, want %s", name, got, want)
		}
	}
}

func TestDefinedness(t *testing.T) {
	type answers struct{ defined, neverUndef bool }
	values := irtest.Values(irtest.Func(t, facts))
	for name, want := range map[string]answers{
		"x": {}, "y": {true, true}, "frozen": {true, true}, "wrapping": {false, true}, "loaded": {}, "promised": {true, true}, "holed": {},
	} {
		if got := (answers{bits.IsDefined(values[name]), bits.IsNeverUndef(values[name])}); got != want {
			t.Errorf("%%%s is %+v, want %+v", name, got, want)
		}
	}
}
