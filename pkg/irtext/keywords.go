package irtext

import (
	"fmt"
	"strings"

	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/op"
)

type enumeration interface {
	~uint8 | ~uint16
	fmt.Stringer
}

// keywords maps the spellings of an enumeration to its values.
type keywords[E enumeration] map[string]E

func spelledBy[E enumeration](spell func(E) string, first, last E) keywords[E] {
	words := keywords[E]{}
	for e := first; e <= last; e++ {
		words[spell(e)] = e
	}
	return words
}

func between[E enumeration](first, last E) keywords[E] { return spelledBy(E.String, first, last) }

// optional consumes the current token if it is one of the keywords, and
// otherwise returns the zero value.
func (words keywords[E]) optional(l *lexer) E {
	if l.kind == tWord {
		if e, ok := words[l.text]; ok {
			l.next()
			return e
		}
	}
	return 0
}

func (words keywords[E]) required(l *lexer, what string) E {
	if _, ok := words[l.text]; !ok || l.kind != tWord {
		l.expected(what)
	}
	return words.optional(l)
}

var (
	linkages    = between(enum.LinkageAppending, enum.LinkageExternWeak)
	preemptions = keywords[enum.Preemption]{
		"dso_local":       enum.PreemptionDSOLocal,
		"dso_preemptable": enum.PreemptionDSOPreemptable,
	}
	visibilities = between(enum.VisibilityDefault, enum.VisibilityProtected)
	dllStorages  = between(enum.DLLStorageClassDLLExport, enum.DLLStorageClassDLLImport)
	tlsModels    = between(enum.TLSModelInitialExec, enum.TLSModelLocalExec)
	unnamedAddrs = between(enum.UnnamedAddrLocalUnnamedAddr, enum.UnnamedAddrUnnamedAddr)
	selections   = between(enum.SelectionKindAny, enum.SelectionKindSameSize)
	tails        = between(enum.TailMustTail, enum.TailTail)
	clauseTypes  = between(enum.ClauseTypeCatch, enum.ClauseTypeFilter)
	orderings    = keywords[enum.AtomicOrdering]{
		"unordered": enum.AtomicOrderingUnordered, "monotonic": enum.AtomicOrderingMonotonic,
		"acquire": enum.AtomicOrderingAcquire, "release": enum.AtomicOrderingRelease,
		"acq_rel": enum.AtomicOrderingAcquireRelease, "seq_cst": enum.AtomicOrderingSequentiallyConsistent,
	}
	atomicOps    = spelledBy(syntax.AtomicOpName, enum.AtomicOpAdd, syntax.LastAtomicOp)
	callingConvs = spelledBy(syntax.CallingConvName, enum.CallingConvC, syntax.LastCallingConv)
	opcodes      = between(op.Add, op.Unreachable)

	typeAttrs = wordSet("byval byref sret inalloca preallocated elementtype")

	// reservedWords can never be attributes, which lets any other word be one.
	reservedWords = wordSet(`void half bfloat float double x86_fp80 fp128 ppc_fp128 x86_mmx x86_amx
		label metadata token ptr target
		true false null none undef poison zeroinitializer splat c asm blockaddress dso_local_equivalent no_cfi ptrauth
		addrspace to unwind tail musttail notail section partition comdat gc prefix prologue personality
		define declare attributes source_filename module uselistorder uselistorder_bb`)
)

// word says what a word can start.
type word struct {
	text string
	code op.Code
	// isAttr is set for any word with no other meaning, so that new attributes need no new release.
	isAttr bool
}

// meaning looks up the current token, which must be a word.
func (p *parser) meaning() *word {
	w := &p.recentWords[quickHash(p.text)]
	if w.text != p.text {
		code := opcodes[p.text]
		*w = word{p.text, code, code == op.Invalid && !reservedWords[p.text] && !isIntType(p.text) && !isHexInt(p.text)}
	}
	return w
}

const quickHashBits = 8

// quickHash mixes the length and three bytes of a text that is not empty.
func quickHash(text string) uint32 {
	n := len(text)
	const goldenRatio = 0x9E3779B1
	key := uint32(n) | uint32(text[0])<<8 | uint32(text[n/2])<<16 | uint32(text[n-1])<<24
	return key * goldenRatio >> (32 - quickHashBits)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
