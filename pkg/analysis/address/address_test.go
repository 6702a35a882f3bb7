package address_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// program makes a function of random index arithmetic on narrow integers, which wrap often.
func program(r *rand.Rand) string {
	var text strings.Builder
	text.WriteString("target datalayout = \"p:16:16\"\ndefine void @f(ptr %p, i4 %x, i4 %y) {\n")
	values := map[int][]string{4: {"%x", "%y"}}
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	for n := range 24 {
		widths := []int{4, 8, 16, 32}
		from := widths[r.IntN(4)]
		to := widths[r.IntN(4)]
		name := fmt.Sprintf("%%v%d", n)
		if len(values[from]) == 0 {
			from = 4
		}
		x := pick(values[from]...)
		switch {
		case r.IntN(3) > 0 || from == to:
			to = from
			operation := pick("add", "sub", "mul", "shl") + pick("", " nsw", " nuw", " nuw nsw")
			other := pick("and", "urem", "lshr", "ashr")
			fmt.Fprintf(&text, "%s = %s i%d %s, %s\n", name, pick(operation, operation, operation, pick("or", "or disjoint", "xor"), other), from, x,
				pick(pick(values[from]...), fmt.Sprint(r.IntN(6)-2), fmt.Sprint(r.IntN(4))))
		case from < to:
			fmt.Fprintf(&text, "%s = %s i%d %s to i%d\n", name, pick("sext", "zext", "zext nneg"), from, x, to)
		default:
			fmt.Fprintf(&text, "%s = trunc%s i%d %s to i%d\n", name, pick("", " nsw", " nuw"), from, x, to)
		}
		values[to] = append(values[to], name)
		fmt.Fprintf(&text, "%%g%d = getelementptr i16, ptr %%p, i%d %s\n", n, to, name)
	}
	return text.String() + "ret void\n}\n"
}

// offsets runs f, and returns how far each getelementptr that is not poison lies from the base.
func offsets(f *edit.Func, x, y uint64) map[*edit.Inst]int64 {
	values := map[edit.Value]arith.Int{f.Params[1]: arith.Uint(4, x), f.Params[2]: arith.Uint(4, y)}
	get := func(v edit.Value) (arith.Int, bool) {
		if c, ok := irx.IntOf(v); ok {
			return c, true
		}
		c, ok := values[v]
		return c, ok
	}
	result := map[*edit.Inst]int64{}
	for i := range f.Insts() {
		if i.Op() == op.Ret {
			break
		}
		first, firstOK := get(i.Operand(0))
		last, lastOK := get(i.Operand(i.NumOperands() - 1))
		v, outcome := last, arith.Poison
		switch {
		case lastOK && i.Op() == op.GEP:
			result[i] = 2 * last.Int64()
		case lastOK && i.Op().IsCast():
			v, outcome = arith.Cast(i.Op(), i.Flags(), last, arith.Kind{Width: last.Width()}, arith.Kind{Width: irx.ScalarBits(i.Type())})
		case firstOK && lastOK:
			v, outcome = arith.Binary(i.Op(), i.Flags(), first, last)
		}
		if outcome == arith.Defined {
			values[i] = v
		}
	}
	return result
}

func TestAnswersHoldForEveryInput(t *testing.T) {
	distances := 0
	for seed := range uint64(60) {
		source := program(rand.New(rand.NewPCG(seed, 0)))
		f := irtest.Func(t, source)
		analysis := address.New(f)
		geps := f.Find(op.GEP)
		for input := range uint64(256) {
			actual := offsets(f, input%16, input/16)
			for n, a := range geps {
				for _, b := range geps[:n] {
					from, fromOK := actual[a]
					to, toOK := actual[b]
					if !fromOK || !toOK {
						continue
					}
					distance, constant := analysis.Of(a).Distance(analysis.Of(b))
					residue, modulus := analysis.Of(a).Residue(analysis.Of(b))
					if constant && int64(int16(to-from)) != distance || (to-from)&(modulus-1) != residue {
						t.Fatalf("seed %d, input %d: %s to %s is %d, not %d (%t) or %d modulo %d\n%s",
							seed, input, a.Ident(), b.Ident(), to-from, distance, constant, residue, modulus, source)
					}
					least, greatest, bounded := analysis.Between(analysis.Of(a), analysis.Of(b))
					if apart := int64(int16(to - from)); bounded && (apart < least || apart > greatest) {
						t.Fatalf("seed %d, input %d: %s to %s is %d, not within %d and %d\n%s",
							seed, input, a.Ident(), b.Ident(), apart, least, greatest, source)
					}
					if constant && distance != 0 {
						distances++
					}
				}
			}
		}
	}
	if distances < 25_000 {
		t.Errorf("only %d distances were found to be constant", distances)
	}
}

func TestAlign(t *testing.T) {
	f := irtest.Func(t, `define void @f(ptr align 32 %p, i64 %i) {
  %row = getelementptr [4 x i32], ptr %p, i64 %i
  %half = getelementptr i8, ptr %row, i64 8
  %far = getelementptr i8, ptr %p, i64 64
  ret void
}`)
	for n, gep := range f.Find(op.GEP) {
		if got, want := address.New(f).Of(gep).Align(), []int64{16, 8, 32}[n]; got != want {
			t.Errorf("%s is aligned to %d, not %d", gep.Ident(), want, got)
		}
	}
}
