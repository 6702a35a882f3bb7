package genx_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irx"
)

const u = -1 // an undefined lane

func spell(mask []int) string { return irx.MaskOf(mask).String() }

// shuffle makes a shuffle of two operands of four lanes. The prelude may define %w and %s for them.
func shuffle(t *testing.T, prelude, x, y string, mask ...int) genx.Shuffle {
	t.Helper()
	f := irtest.Func(t, fmt.Sprintf(`define void @f(<4 x i32> %%x, <4 x i32> %%y, <2 x i32> %%part, <8 x i32> %%long, i32 %%n) {
  %s
  %%r = shufflevector <4 x i32> %s, <4 x i32> %s, %s
  ret void
}`, prelude, x, y, spell(mask)))
	s, ok := genx.ShuffleOf(irtest.Named(t, f, "r"))
	if !ok {
		t.Fatal("the shuffle is not recognized")
	}
	return s
}

// answer prints what a question gave, or "no".
func answer(ok bool, results ...fmt.Stringer) string {
	if !ok {
		return "no"
	}
	return strings.Trim(fmt.Sprint(results), "[]")
}

type number int

func (n number) String() string { return fmt.Sprint(int(n)) }

func TestSlices(t *testing.T) {
	for _, c := range []struct {
		mask              []int
		slice, replicated string
	}{
		{[]int{1, 2}, "1", "1 2 1"},
		{[]int{u, 2, u}, "1", "no"},
		{[]int{0, u, 7, 1}, "no", "no"},
		{[]int{2, 3, 4, 5}, "no", "no"},
		{[]int{u, 0}, "no", "no"},
		{[]int{u}, "no", "no"},
		{[]int{5}, "no", "no"},
		{[]int{1, 2, 1, 2}, "no", "1 2 2"},
		{[]int{3, 3, 3}, "no", "3 1 3"},
		{[]int{1, 2, 2}, "no", "no"},
	} {
		s := shuffle(t, "", "%x", "%y", c.mask...)
		if first, ok := s.Slice(); answer(ok, number(first)) != c.slice {
			t.Errorf("Slice of %v = %d, %v; want %s", c.mask, first, ok, c.slice)
		}
		if r, ok := s.ReplicatedSlice(); answer(ok, number(r.First), number(r.Lanes), number(r.Count)) != c.replicated {
			t.Errorf("ReplicatedSlice of %v = %v, %v; want %s", c.mask, r, ok, c.replicated)
		}
	}
}

func TestUnslice(t *testing.T) {
	widen := func(mask ...int) string { return "%w = shufflevector <2 x i32> %part, <2 x i32> undef, " + spell(mask) }
	for _, c := range []struct {
		inner string
		mask  []int
		want  string
	}{
		{widen(0, 1, u, u), []int{4, 5, 2, 3}, "<2 x i32> %part 0"},
		{widen(0, 1, 0, 0), []int{u, 1, u, 5}, "<2 x i32> %part 2"},
		{widen(1, 0, u, u), []int{4, 5, 2, 3}, "no"},
		{widen(0, 1, u, u), []int{0, 1, 2, 5}, "no"},
		{widen(0, 1, u, u), []int{0, 1, 2, 4}, "no"},
		{widen(0, 1, u, u), []int{0, 4, 5}, "no"},
		{"%w = shufflevector <8 x i32> %long, <8 x i32> undef, " + spell([]int{0, 1, 2, 3}), []int{4, 5, 6, 7}, "no"},
		{"%w = add <4 x i32> %x, %y", []int{4, 5, 2, 3}, "no"},
	} {
		if part, first, ok := shuffle(t, c.inner, "%x", "%w", c.mask...).Unslice(); answer(ok, part, number(first)) != c.want {
			t.Errorf("Unslice of %v after %s = %v, %d, %v; want %s", c.mask, c.inner, part, first, ok, c.want)
		}
	}
}

func TestSplat(t *testing.T) {
	for want, mask := range map[string][]int{"<4 x i32> %x 2": {2, u, 2}, "i32 %n 0": {5, 5}, "%s = insertelement <4 x i32> %y, i32 %n, i32 1 0": {u, 4}, "no": {1, 5}} {
		s := shuffle(t, "%s = insertelement <4 x i32> %y, i32 %n, i32 1", "%x", "%s", mask...)
		if source, lane, ok := s.Splat(); answer(ok, source, number(lane)) != want {
			t.Errorf("Splat of %v = %v, %d, %v; want %s", mask, source, lane, ok, want)
		}
	}
}

func TestSplatOfLoneScalar(t *testing.T) {
	for insert, wantsScalar := range map[string]bool{
		"poison, i32 %n, i32 %n": true,
		"undef, i32 7, i32 %n":   true,
		"undef, i32 %n, i32 1":   false, // %n may be poison, which lane 0 is not
		"%y, i32 7, i32 %n":      false,
	} {
		s := shuffle(t, "%s = insertelement <4 x i32> "+insert, "%s", "%x", 0, 0)
		if source, _, ok := s.Splat(); !ok || (source != s.Inst.Operand(0)) != wantsScalar {
			t.Errorf("Splat after inserting into %s = %v, %v", insert, source, ok)
		}
	}
}

func TestSerializeCost(t *testing.T) {
	for _, c := range []struct {
		x          string
		mask, want []int
	}{
		{"%x", []int{0, 5, 6, u}, []int{2, 1}},
		{"%x", []int{0, 1}, []int{2, 2}},
		{"zeroinitializer", []int{0, 1, 2, 3, 4, 5}, []int{2, 6}},
	} {
		s := shuffle(t, "", c.x, "%y", c.mask...)
		if got := []int{s.SerializeCost(0), s.SerializeCost(1)}; !slices.Equal(got, c.want) {
			t.Errorf("%v costs %v, want %v", c.mask, got, c.want)
		}
	}
}

// longestRegion tries every width and pair of strides.
func longestRegion(mask []int) (longest int) {
	end := (mask[0]/4 + 1) * 4
	for width := 1; width <= len(mask); width++ {
		for strides := range 16 {
			n := 0
			for ; n < len(mask); n++ {
				if lane := mask[0] + n/width*(strides/4) + n%width*(strides%4); lane >= end || mask[n] != u && mask[n] != lane {
					break
				}
			}
			longest = max(longest, n/width*width)
		}
	}
	return longest
}

func TestRegionPrefixIsRightAndLongest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		mask := make([]int, 1+random.IntN(8))
		for n, spread := 0, 2+random.IntN(8); n < len(mask); n++ {
			mask[n] = random.IntN(spread) - 1
		}
		operand, r, ok := shuffle(t, "", "%x", "%x", mask...).RegionPrefix(0)
		if ok != (mask[0] != u) {
			t.Fatalf("RegionPrefix of %v says %v", mask, ok)
		}
		for n := range r.Lanes {
			lane := r.Offset/r.LaneBytes + n/r.Width*r.VStride + n%r.Width*r.Stride
			if lane >= 4 || mask[n] != u && mask[n] != 4*operand+lane {
				t.Fatalf("%+v of operand %d is no prefix of %v", r, operand, mask)
			}
		}
		if !slices.Contains(mask, u) && r.Lanes != longestRegion(mask) {
			t.Fatalf("%v starts with a region of %d lanes, not %d", mask, longestRegion(mask), r.Lanes)
		}
	}
}
