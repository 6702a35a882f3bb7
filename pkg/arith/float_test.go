package arith

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// TestFMARoundsOnce holds the quick way for narrow formats against exact arithmetic.
func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		f := []Format{Half, BFloat, Single}[random.IntN(3)]
		mode := Rounding(random.IntN(4))
		var args [3]Int
		for n := range args { // with few bits set, so that sums fall on ties
			args[n] = Uint(f.Width(), random.Uint64()&random.Uint64())
		}
		x, y, z := args[0], args[1], args[2]
		if !f.IsFinite(x) || !f.IsFinite(y) || !f.IsFinite(z) || f.IsZero(x) || f.IsZero(y) {
			continue
		}
		exact := new(big.Float).SetPrec(1000).Mul(big.NewFloat(f.Value(x)), big.NewFloat(f.Value(y)))
		want := f.RoundBig(exact.Add(exact, big.NewFloat(f.Value(z))), mode)
		if got := f.FMA(x, y, z, mode); !got.Eq(want) {
			t.Fatalf("fma%v in %v with rounding %d gives %s, want %s", args, f, mode, got, want)
		}
	}
}
