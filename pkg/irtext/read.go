// Package irtext reads and writes textual LLVM IR, from version 14 to 22, as
// the structs of github.com/llir/llvm with the extensions of package irx.
//
// The reader checks syntax, names and the types of operands; package verify
// checks the rest. The writer follows LLVM's own style.
package irtext

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/irx"
)

// The limits on input.
const (
	// MaxSize is the length in bytes of the longest text that is read.
	MaxSize = 1 << 30
	// MaxNesting is how deeply types, constants and metadata may nest.
	MaxNesting = 1000
)

// File is a module together with the text that it was read from.
type File struct {
	Module *ir.Module

	name, source string
	items        []item
}

// Parse reads a module. The name is for messages. Any error is an *Error.
func Parse(name, source string) (*ir.Module, error) {
	file, err := Reader{}.Read(context.Background(), name, source)
	if err != nil {
		return nil, err
	}
	return file.Module, nil
}

// Reader says how to read.
type Reader struct {
	// Jobs limits the goroutines. 0 means one for each processor.
	Jobs     int
	Pointers Dialect
}

// Dialect is a way to write the types of pointers.
type Dialect int

// The dialects.
const (
	// PointersAsWritten follows the text. One that spells no pointer type has opaque pointers.
	PointersAsWritten Dialect = iota
	// TypedPointers also gives typed pointers to a text that spells none.
	TypedPointers
	// OpaquePointers reads each T* as ptr.
	OpaquePointers
)

// Read is Parse with a result that can locate faults that are found later. A cancelled context ends it early.
func (config Reader) Read(ctx context.Context, name, source string) (*File, error) {
	source, err := decode(name, source)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, input: source, jobs: config.Jobs}
	r.typed = config.Pointers == TypedPointers
	r.onlyOpaque = config.Pointers == OpaquePointers
	failed := r.read()
	if r.metOpaque.Load() { // both dialects in one file: as in LLVM, opaque wins
		r = &reader{ctx: ctx, input: source, jobs: config.Jobs, onlyOpaque: true}
		failed = r.read()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if failed == nil {
		return &File{r.module, name, source, r.items}, nil
	}
	if hint := sourceFormat(source); hint != "" {
		failed.message = hint
	}
	return nil, errorAt(name, source, failed.offset, failed.message)
}

// decode turns the bytes of a file into text.
func decode(name, source string) (string, error) {
	if len(source) > MaxSize {
		return "", TooLarge(name)
	}
	if hint := binaryFormat(source); hint != "" {
		return "", &Error{File: name, Message: hint}
	}
	if source == "" || source[0] < utf8.RuneSelf { // it has no byte order mark, and need not be copied
		return source, nil
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), source)
	if err != nil {
		return "", &Error{File: name, Message: err.Error()}
	}
	return text, nil
}

// TooLarge returns the error for an input that is longer than MaxSize.
func TooLarge(name string) *Error {
	return &Error{File: name, Message: fmt.Sprintf("the input is larger than %d GiB", MaxSize>>30)}
}

// ErrorAt places a message at the definition of a global, or, if inst is not
// negative, at that instruction of a function, counting from 0.
func (f *File) ErrorAt(global constant.Constant, inst int, message string) *Error {
	for _, it := range f.items {
		if it.global == nil || it.global != global {
			continue
		}
		if 0 <= inst && inst < len(it.instStarts) {
			return errorAt(f.name, f.source, int(it.instStarts[inst]), message)
		}
		return errorAt(f.name, f.source, it.start, message)
	}
	return &Error{File: f.name, Message: message}
}

// ErrorAtLayout places a message at the module's data layout.
func (f *File) ErrorAtLayout(message string) *Error {
	return errorAt(f.name, f.source, max(strings.LastIndex(f.source, `"`+f.Module.DataLayout+`"`), 0), message)
}

// reader is the state that the parsers of one module share.
//
// It first skims the text for the top-level items and makes an empty shell for
// each. Any item can then refer to any other, so all are parsed in parallel:
// first their heads, which give each global its type, and then their tails.
type reader struct {
	ctx        context.Context
	input      string
	jobs       int
	onlyOpaque bool

	module *ir.Module
	extra  *extra.Module
	items  []item
	typed  bool // pointers are written T*

	types    table[types.Type]
	globals  table[constant.Constant]
	comdats  table[*ir.ComdatDef]
	groups   table[*ir.AttrGroupDef]
	metadata table[metadata.Definition]

	programSpace types.AddrSpace
	keepLabels   bool // some blockaddress may need them
	metOpaque    atomic.Bool

	mutex      sync.Mutex // guards the rest
	derived    map[derivedKey]types.Type
	implied    map[string]*ir.Func
	labels     map[*ir.Func]*table[value.Value]
	blockNames []blockName
}

// read builds the module, or returns the first fault. A name that is not
// defined counts only if the syntax is sound, since it may be a mere symptom.
func (r *reader) read() *fault {
	r.module = ir.NewModule()
	r.extra = &extra.Module{
		ValueTypes: map[constant.Constant]types.Type{}, IFuncMetadata: map[*ir.IFunc]ir.Metadata{},
	}
	r.derived = map[derivedKey]types.Type{}
	r.implied = map[string]*ir.Func{}
	r.labels = map[*ir.Func]*table[value.Value]{}
	r.keepLabels = strings.Contains(r.input, "blockaddress")
	extra.SetModule(r.module, r.extra)
	syntax := attempt(r.skim)
	if r.ctx.Err() != nil {
		return syntax
	}

	const bytesPerWorker = 1 << 15 // less is not worth a goroutine
	parsers := make([]*parser, parallel.Workers(r.jobs, len(r.input)/bytesPerWorker))
	for i := range parsers {
		parsers[i] = newParser(r)
	}
	size := func(i int) int { return r.items[i].end - r.items[i].start }
	each := func(workers int, stage func(*parser, *item)) {
		parallel.LargestFirst(workers, len(r.items), size, func(worker, i int) {
			parsers[worker].run(stage, &r.items[i])
		})
	}
	each(1, (*parser).preamble)
	syntax = earlier(syntax, attempt(r.checkStructs))
	each(len(parsers), (*parser).head)
	each(1, (*parser).indirectSymbol)
	each(len(parsers), (*parser).tail)

	var undefined *fault
	for _, p := range parsers {
		syntax = earlier(syntax, p.syntax)
		undefined = earlier(undefined, p.undefined)
	}
	if syntax != nil || r.ctx.Err() != nil {
		return syntax
	}
	for _, implied := range slices.Sorted(maps.Keys(r.implied)) {
		r.module.Funcs = append(r.module.Funcs, r.implied[implied])
	}
	irx.NumberGlobals(r.module)
	return earlier(undefined, r.resolveBlockNames())
}

// parser reads items on one goroutine. Its caches let instructions share
// constants and attributes.
type parser struct {
	lexer
	*reader
	body
	depth             int
	syntax, undefined *fault

	derivedSeen map[derivedKey]types.Type
	literals    map[literalKey]constant.Constant
	expressions map[string]*irx.Node
	paramAttrs  map[string][]ir.ParamAttribute
	returnAttrs map[string][]ir.ReturnAttribute
	funcAttrs   map[string][]ir.FuncAttribute
	// These two spare most lookups in maps. They are indexed by the quickHash of a token.
	recentLiterals [1 << quickHashBits]recentLiteral
	recentWords    [1 << quickHashBits]word
	// recentAttachments is indexed by the low bits of the node's number.
	recentAttachments [64]*metadata.Attachment

	// Stacks for lists that are being read, and storage for finished ones.
	attrStack       []irx.Attr
	valueStack      []value.Value
	fieldStack      []irx.Field
	attachmentStack []*metadata.Attachment
	spelling        []byte
	values          slab[value.Value]
	fields          slab[irx.Field]
	attachments     slab[metadata.Attachment]
	attachmentLists slab[*metadata.Attachment]
}

func newParser(r *reader) *parser {
	return &parser{
		lexer: lexer{source: r.input}, reader: r,
		derivedSeen: map[derivedKey]types.Type{}, literals: map[literalKey]constant.Constant{},
		expressions: map[string]*irx.Node{}, paramAttrs: map[string][]ir.ParamAttribute{},
		returnAttrs: map[string][]ir.ReturnAttribute{}, funcAttrs: map[string][]ir.FuncAttribute{},
	}
}

// run applies one stage to an item, and notes its fault.
func (p *parser) run(stage func(*parser, *item), it *item) {
	if it.done || p.ctx.Err() != nil {
		return
	}
	failed := attempt(func() { stage(p, it) })
	if failed != nil {
		p.syntax = earlier(p.syntax, failed)
		it.done = true
		p.depth = 0
		p.body = body{}
	}
}

// finish checks that an item ends where the next begins.
func (p *parser) finish(it *item) {
	it.done = true
	if p.start < it.end {
		p.expected("a definition or declaration")
	}
}

// missing notes a name that has no definition. Parsing goes on.
func (p *parser) missing(at token, sigil byte) {
	p.undefined = earlier(p.undefined, &fault{at.start, at.spelled(sigil) + " is not defined"})
}

// nest guards a step of recursion, which unnest ends.
func (p *parser) nest() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail("nesting is deeper than %d levels", MaxNesting)
	}
}

func (p *parser) unnest() { p.depth-- }
