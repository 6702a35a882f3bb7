// Package generate makes small modules for property tests: near misses of
// fixtures, and functions from scratch. The same seed gives the same text.
package generate

import (
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

// dice makes random choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// Mutant returns a valid module in which each function of a valid source has had a few small changes.
func Mutant(source string, seed uint64) string {
	if retyped := retype(source, newDice(seed, 0)); isValid(retyped) {
		source = retyped
	}
	// A change cannot be undone, so start again with other dice for each function that came out invalid.
	const patience = 6
	failures := map[int]uint64{}
	for {
		raw, _ := irtext.Parse("source", source)
		t, _ := target.Of(raw, "")
		m := edit.Open(raw, t, 1)
		valid := true
		for n, f := range m.Funcs() {
			if d := newDice(seed, uint64(n+1)*patience+failures[n]); failures[n] < patience {
				for range 1 + d.IntN(3) {
					pick(d, mutations...)(d, pick(d, slices.Collect(f.Insts())...))
				}
			}
		}
		m.Sync()
		for n, f := range m.Definitions() {
			if failures[n] < patience && verify.Changed(raw, []*ir.Func{f.IR}, 1) != nil {
				failures[n]++
				valid = false
			}
		}
		if text := irtext.String(raw); valid && isValid(text) {
			return text
		} else if valid {
			return source
		}
	}
}

func isValid(source string) bool {
	m, err := irtext.Parse("mutant", source)
	return err == nil && verify.Module(m, 1) == nil
}

// retype sometimes swaps one scalar type for another throughout.
func retype(source string, d dice) string {
	swap := pick(d, [][2]string{
		{"i32", "i64"}, {"i32", "i16"}, {"i32", "i8"}, {"i64", "i32"}, {"i32", "i24"}, {"i8", "i16"}, {"i16", "i8"},
		{"float", "double"}, {"float", "half"}, {"half", "bfloat"},
	}...)
	if !d.oneIn(5) {
		return source
	}
	return regexp.MustCompile(`([ (<])`+swap[0]+`\b`).ReplaceAllString(source, "${1}"+swap[1])
}
