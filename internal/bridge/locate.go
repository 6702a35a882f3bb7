package bridge

import (
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/verify"
)

// locate turns an error at a line of llir's text for m into one at a global and an instruction of m.
func locate(m *ir.Module, text string, at *irtext.Error) *verify.Error {
	invalid := &verify.Error{Inst: -1, Message: at.Message, Text: strings.TrimSpace(at.Source)}
	rest := "\n" + text // from the end of the line before
	last := 0
	for global := range irx.Globals(m) {
		definition := global.(ir.LLStringer).LLString()
		var before string
		before, rest, _ = strings.Cut(rest, "\n"+definition)
		first := last + lines(before)
		last = first + lines(definition) - 1
		if at.Line < first || last < at.Line {
			continue
		}
		invalid.Global = global
		if f, ok := global.(*ir.Func); ok {
			invalid.Inst = instAt(f, at.Line-first)
		}
		break
	}
	return invalid
}

func lines(text string) int { return 1 + strings.Count(text, "\n") }

// instAt returns the number of the instruction at a line of a function's text, counting both from 0, or -1.
func instAt(f *ir.Func, line int) int {
	n := 0
	for _, block := range f.Blocks {
		line -= 2 // the header or a blank line, and the label
		for inst := range irx.Insts(block) {
			if line < 0 {
				return -1
			}
			line -= lines(inst.LLString())
			if line < 0 {
				return n
			}
			n++
		}
	}
	return -1
}
