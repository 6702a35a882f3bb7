package verify

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
)

// Error is a broken rule, and where it is broken.
type Error struct {
	// Global is the variable, alias or function at fault. It is nil for a fault outside them all.
	Global constant.Constant
	// Inst counts the instructions of a function from 0. It is -1 for a fault outside them.
	Inst    int
	Message string
	// Text shows the instruction or the line at fault, if there is one.
	Text string
}

// NewError returns the error for a message about a global, or one of its instructions.
func NewError(global constant.Constant, inst int, message string) *Error {
	e := &Error{Global: global, Inst: inst, Message: message}
	f, ok := global.(*ir.Func)
	if !ok || inst < 0 {
		return e
	}
	for _, block := range f.Blocks {
		for candidate := range irx.Insts(block) {
			if inst == 0 {
				e.Text = show(candidate)
				return e
			}
			inst--
		}
	}
	return e
}

// show prints an instruction. One that lacks its parts is shown by its Go type.
func show(inst irx.Inst) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("(a %T)", inst)
		}
	}()
	return irtext.InstString(inst)
}

func (e *Error) Error() string {
	text := e.Message
	switch {
	case e.Global != nil && e.Inst >= 0:
		text = fmt.Sprintf("%s, instruction %d: %s", e.Global.Ident(), e.Inst+1, text)
	case e.Global != nil:
		text = e.Global.Ident() + ": " + text
	}
	if e.Text != "" {
		text += "\n  " + e.Text
	}
	return text
}
