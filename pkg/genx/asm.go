package genx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// ConstraintKind is what an operand of inline assembly must be.
type ConstraintKind uint8

// The kinds, by the numbers that GenX's metadata has for them.
const (
	GeneralRegister ConstraintKind = iota
	RawRegister
	Immediate
	Number
	Float
	AddressRegister
	PredicateRegister
	UnknownConstraint
)

var constraintCodes = []string{"r", "rw", "i", "n", "F", "a", "cr"}

// KindOfCode returns the kind that a constraint code such as "rw" stands for.
func KindOfCode(code string) ConstraintKind {
	if n := slices.Index(constraintCodes, code); n >= 0 {
		return ConstraintKind(n)
	}
	return UnknownConstraint
}

// Constraint describes one operand or clobber of inline assembly.
type Constraint struct {
	// Code is the first code of the first alternative. For a tied input it is a number.
	Code string
	// Kind is, for a tied input, that of its output.
	Kind     ConstraintKind
	IsOutput bool
	// TiedTo is the position of the input or output that shares its register, or -1.
	TiedTo int
}

// Constraints lists those of one call, in order.
type Constraints []Constraint

// Has reports whether any constraint is of a kind.
func (list Constraints) Has(kind ConstraintKind) bool {
	return slices.ContainsFunc(list, func(c Constraint) bool { return c.Kind == kind })
}

// ParseConstraints reads a constraint string such as "=r,0,^rw".
func ParseConstraints(text string) (list Constraints, err error) {
	if text == "" {
		return nil, nil
	}
	for n, item := range strings.Split(text, ",") {
		c := Constraint{Code: firstCode(strings.TrimLeft(item, "=~!*&%")), IsOutput: strings.HasPrefix(item, "="), TiedTo: -1}
		if c.Code == "" {
			return nil, errors.Errorf("constraint %d of %q has no code", n, text)
		}
		c.Kind = KindOfCode(c.Code)
		if output, err := strconv.ParseUint(c.Code, 10, 31); err == nil {
			c.TiedTo = int(output)
			if c.IsOutput || c.TiedTo >= n || !list[output].IsOutput || list[output].TiedTo >= 0 {
				return nil, errors.Errorf("constraint %d of %q is tied to no free output", n, text)
			}
			c.Kind = list[output].Kind
			list[output].TiedTo = n
		}
		list = append(list, c)
	}
	return list, nil
}

// firstCode returns a register in braces, a number, the two letters after a caret, or one letter.
func firstCode(codes string) string {
	codes, _, _ = strings.Cut(codes, "|")
	switch digits := len(codes) - len(strings.TrimLeft(codes, "0123456789")); {
	case strings.HasPrefix(codes, "{"):
		return codes[:strings.IndexByte(codes, '}')+1]
	case strings.HasPrefix(codes, "^"):
		return codes[1:min(3, len(codes))]
	default:
		return codes[:min(max(digits, 1), len(codes))]
	}
}

const constraintsAttachment = "genx.inlasm.constraints.info"

// ConstraintsOf returns the constraints of a call of inline assembly. Where GenX
// has attached its own account of them, that goes before the constraint string.
func ConstraintsOf(call *edit.Inst) (Constraints, error) {
	if !call.Op().IsCall() || irx.AsmOf(call.Callee()) == nil {
		return nil, errors.Errorf("this %s calls no inline assembly", call.Op())
	}
	list, err := ParseConstraints(irx.AsmOf(call.Callee()).Constraint)
	attached := call.Attachment(constraintsAttachment)
	if err != nil || attached == nil {
		return list, err
	}
	entries := irx.Items(attached)
	if len(entries) != len(list) {
		return nil, errors.Errorf("!%s has %d entries for %d constraints", constraintsAttachment, len(entries), len(list))
	}
	for n, entry := range entries {
		if !list[n].read(irx.Items(entry)) {
			return nil, errors.Errorf("entry %d of !%s is not a kind, a tied input and a flag", n, constraintsAttachment)
		}
	}
	return list, nil
}

func (c *Constraint) read(fields []metadata.Field) bool {
	var numbers []int64
	for _, field := range fields {
		number, ok := irx.IntOf(irx.ValueIn(field))
		if !ok {
			return false
		}
		numbers = append(numbers, number.Int64())
	}
	if len(numbers) != 3 || numbers[0] < 0 || numbers[0] > int64(UnknownConstraint) {
		return false
	}
	c.Kind = ConstraintKind(numbers[0])
	c.IsOutput = numbers[2] != 0
	if c.IsOutput {
		c.TiedTo = int(numbers[1])
	}
	return true
}

// NumOutputs counts the values that a call of inline assembly returns.
func NumOutputs(call *edit.Inst) int {
	switch t := call.Type().(type) {
	case *types.VoidType:
		return 0
	case *types.StructType:
		return len(t.Fields)
	}
	return 1
}
