package irtext

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
)

// ReadWithLLIR is Read by way of llir's own parser, which knows the syntax of
// LLVM 14 and says less about where a fault is.
func ReadWithLLIR(name, source string) (*File, error) {
	source, err := decode(name, source)
	if err != nil {
		return nil, err
	}
	var m *ir.Module
	m, err = parseWithLLIR(name, source)
	if err == nil {
		err = irx.Adopt(m)
	}
	if err != nil {
		return nil, llirError(name, source, err)
	}
	return &File{Module: m, name: name, source: source}, nil
}

func parseWithLLIR(name, source string) (m *ir.Module, err error) {
	if tooDeep := attempt(func() { checkNesting(source) }); tooDeep != nil {
		return nil, errorAt(name, source, tooDeep.offset, tooDeep.message)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return asm.ParseString(name, source)
}

// checkNesting keeps llir from overflowing the stack, which nothing can recover from.
func checkNesting(source string) {
	p := parser{lexer: lexer{source: source}}
	stars := 0
	p.next()
	for ; p.kind != tEnd; p.next() {
		switch p.kind {
		case '(', '[', '{', '<':
			p.nest()
		case ')', ']', '}', '>':
			p.unnest()
		}
		stars++
		if p.kind != '*' {
			stars = 0
		} else if stars > MaxNesting {
			p.fail("nesting is deeper than %d levels", MaxNesting)
		}
	}
}

func llirError(name, source string, err error) *Error {
	if located, ok := err.(*Error); ok { //nolint:errorlint // ours, and never wrapped
		return located
	}
	found := regexp.MustCompile(`syntax error at line (\d+)`).FindStringSubmatch(err.Error())
	if found == nil {
		return &Error{File: name, Message: "llir cannot read this: " + err.Error()}
	}
	line, _ := strconv.Atoi(found[1])
	offset := 0
	for ; line > 1 && offset < len(source); offset++ {
		if source[offset] == '\n' {
			line--
		}
	}
	return errorAt(name, source, offset, "llir cannot read this line (it knows the syntax of LLVM 14 only)")
}
