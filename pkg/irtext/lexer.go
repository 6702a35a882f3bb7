package irtext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/llopt/llopt/internal/syntax"
)

// kind classifies a token. Punctuation is its own byte.
type kind uint8

const (
	tEnd kind = iota
	tWord
	tLabel // name:
	tInt
	tFloat
	tString
	tEllipsis
	tLocal      // %name
	tGlobal     // @name
	tComdat     // $name
	tMetadata   // !name
	tMetaString // !"text"
	tHash       // #0 or #dbg_value
	tSummary    // ^0
)

// name is what follows a sigil: a text or, if that is empty, a number.
type name struct {
	text   string
	number int64
}

// nextNumber stands for the name "", which asks for the next free number.
const nextNumber = -1

func (n name) spelled(sigil byte) string {
	if n.text == "" {
		return string(sigil) + strconv.FormatInt(n.number, 10)
	}
	return string(syntax.AppendName(nil, sigil, n.text))
}

type token struct {
	kind kind
	// name has the text of a word, number or string, with escapes decoded.
	name
	start int
}

// lexer holds the current token. Copying it saves a place to come back to.
type lexer struct {
	source string
	token
	end         int // of the current token
	previousEnd int
}

func (l *lexer) failAt(offset int, format string, args ...any) {
	panic(&fault{offset, fmt.Sprintf(format, args...)})
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.start, format, args...) }

// seek makes the first token at or after offset the current one.
func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

// raw returns the current token as it is written.
func (l *lexer) raw() string { return l.source[l.start:l.end] }

func (l *lexer) byteAt(offset int) byte {
	if offset < len(l.source) {
		return l.source[offset]
	}
	return 0
}

func (l *lexer) next() {
	source, at := l.source, l.end
	l.previousEnd = at
	for ; at < len(source); at++ {
		c := source[at]
		if c == ' ' || c == '\n' {
			continue
		}
		l.start = at
		switch classes[c] {
		case letter:
			l.word(at)
		case punctuation:
			l.kind = kind(c)
			l.end = at + 1
		case sigil:
			l.sigil(at)
		case digit:
			l.numeral(at)
		case quote:
			l.text, l.end = l.quoted(at)
			l.kind = tString
			l.number = nextNumber
			if l.byteAt(l.end) == ':' {
				l.kind = tLabel
				l.end++
			}
		case blank:
			continue
		case comment:
			at = l.commentEnd(at) - 1
			continue
		default:
			_, size := utf8.DecodeRuneInString(source[at:])
			l.fail("unexpected character %q; only a string, a name in quotes or a comment may hold it",
				source[at:at+size])
		}
		return
	}
	l.kind = tEnd
	l.start = len(source)
	l.end = len(source)
}

// The classes of the byte that starts a token.
const (
	letter = iota + 1
	digit
	sigil
	quote
	punctuation
	blank
	comment
)

var classes = func() (table [256]uint8) {
	for class, members := range []string{
		letter: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.", digit: "0123456789-+", sigil: "%@!#$^",
		quote: `"`, punctuation: "()[]{}<>,=*|:", blank: "\t\r\f\v\x00", comment: ";/",
	} {
		for _, c := range members {
			table[c] = uint8(class)
		}
	}
	return table
}()

func (l *lexer) commentEnd(at int) int {
	rest := l.source[at:]
	if rest[0] == ';' {
		return at + len(firstLine(rest))
	}
	if !strings.HasPrefix(rest, "/*") {
		l.failAt(at, `unexpected character "/"`)
	}
	length := strings.Index(rest[2:], "*/")
	if length < 0 {
		l.failAt(at, "this comment is not closed")
	}
	return at + length + 4
}

func firstLine(text string) string {
	for end := range len(text) {
		if text[end] == '\n' || text[end] == '\r' {
			return text[:end]
		}
	}
	return text
}

func (l *lexer) nameEnd(at int) int {
	source := l.source
	for at < len(source) && syntax.IsNameByte(source[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l *lexer) digitsEnd(at int) int {
	for isDigit(l.byteAt(at)) {
		at++
	}
	return at
}

// quoted returns the contents and the end of the string that opens at an offset.
func (l *lexer) quoted(at int) (string, int) {
	length := strings.IndexByte(l.source[at+1:], '"')
	if length < 0 {
		l.failAt(at, "this string is not closed")
	}
	return syntax.Unescape(l.source[at+1 : at+1+length]), at + length + 2
}

func (l *lexer) word(at int) {
	l.end = l.nameEnd(at + 1)
	l.kind = tWord
	l.text = l.source[at:l.end]
	switch {
	case l.byteAt(l.end) == ':':
		l.kind = tLabel
		l.end++
	case l.text == "...":
		l.kind = tEllipsis
	case l.text[0] == 'i' && isDigit(l.byteAt(at+1)): // an integer type ends at its last digit
		l.end = l.digitsEnd(at + 1)
		l.text = l.source[at:l.end]
	}
}

func (l *lexer) sigil(at int) {
	c := l.source[at]
	first := l.byteAt(at + 1)
	switch c {
	case '%':
		l.kind = tLocal
	case '@':
		l.kind = tGlobal
	case '!':
		l.kind = tMetadata
	case '#':
		l.kind = tHash
	case '$':
		l.kind = tComdat
	default:
		l.kind = tSummary
	}
	switch {
	case c == '$' && l.byteAt(l.nameEnd(at)) == ':':
		l.word(at)
	case isDigit(first) && c != '$':
		l.id(at + 1)
	case first == '"':
		l.text, l.end = l.quoted(at + 1)
		l.number = nextNumber
		if c == '!' {
			l.kind = tMetaString
		}
	case c == '!' && (syntax.IsNameByte(first) || first == '\\'):
		l.end = l.nameEnd(at + 1)
		for l.byteAt(l.end) == '\\' {
			l.end = l.nameEnd(l.end + 1)
		}
		l.text = syntax.Unescape(l.source[at+1 : l.end])
	case syntax.IsNameByte(first):
		l.end = l.nameEnd(at + 1)
		l.text = l.source[at+1 : l.end]
	case c == '!':
		l.kind = '!'
		l.end = at + 1
	default:
		l.fail("expected a name or a number after '%c'", c)
	}
}

// id reads the digits of a numbered name.
func (l *lexer) id(at int) {
	var number int64
	for source := l.source; at < len(source) && isDigit(source[at]); at++ {
		number = number*10 + int64(source[at]-'0')
		if number >= 1<<32 {
			l.fail("this number does not fit in 32 bits")
		}
	}
	l.text = ""
	l.number = number
	l.end = at
}

func (l *lexer) numeral(at int) {
	end := l.digitsEnd(at + 1)
	if labelEnd := l.nameEnd(end); l.byteAt(labelEnd) == ':' {
		l.word(at)
		if labelEnd == end && isDigit(l.source[at]) {
			l.id(at)
			l.end++
		}
		return
	}
	l.kind = tFloat
	switch {
	case !isDigit(l.source[end-1]):
		l.fail("expected digits after '%c'", l.source[at])
	case l.byteAt(end) == 'x' && l.source[at:end] == "0":
		end = l.nameEnd(end)
	case l.byteAt(end) == '.':
		end = l.digitsEnd(end + 1)
		if l.byteAt(end)|0x20 == 'e' && classes[l.byteAt(end+1)] == digit {
			end = l.digitsEnd(end + 2)
		}
	default:
		l.kind = tInt
	}
	l.text = l.source[at:end]
	l.end = end
}

// peek returns the token after the current one.
func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.token
}

func (l *lexer) is(word string) bool { return l.kind == tWord && l.text == word }

func (l *lexer) accept(k kind) bool {
	if l.kind != k {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool { return l.is(word) && l.accept(tWord) }

// expected fails, saying what should have stood in place of the current token.
func (l *lexer) expected(what string) {
	found := l.raw()
	switch {
	case l.kind == tEnd:
		l.fail("expected %s, but the file ends here", what)
	case len(found) > 40:
		found = found[:40] + "..."
	}
	l.fail("expected %s, found '%s'", what, printable(found))
}

func (l *lexer) expect(punctuation kind) {
	if !l.accept(punctuation) {
		l.expected("'" + string(rune(punctuation)) + "'")
	}
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected("'" + word + "'")
	}
}

// take consumes a token of kind k, which what describes.
func (l *lexer) take(k kind, what string) token {
	taken := l.token
	if !l.accept(k) {
		l.expected(what)
	}
	return taken
}

func (l *lexer) stringLiteral() string { return l.take(tString, "a string").text }

// natural reads a whole number from 0 to limit.
func (l *lexer) natural(limit uint64) uint64 {
	if l.kind != tInt {
		l.expected("a number")
	}
	if n := uint64(l.text[0] - '0'); len(l.text) == 1 && n <= limit { // most are alignments and address spaces
		l.next()
		return n
	}
	n, err := strconv.ParseUint(l.text, 10, 64)
	if err != nil || n > limit {
		l.expected(fmt.Sprintf("a number from 0 to %d", limit))
	}
	l.next()
	return n
}

// more steps through a list that is separated by commas and ends with closer:
//
//	for first := true; l.more(')', first); first = false { ... }
func (l *lexer) more(closer kind, first bool) bool {
	if l.accept(closer) {
		return false
	}
	if !first && !l.accept(',') {
		l.expected("',' or '" + string(rune(closer)) + "'")
	}
	return true
}

// onSameLine reports whether no line break precedes the current token.
func (l *lexer) onSameLine() bool {
	return !strings.ContainsAny(l.source[l.previousEnd:l.start], "\r\n")
}
