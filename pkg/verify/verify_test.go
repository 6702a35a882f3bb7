package verify_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/verify"
)

// complaint reads a source, edits it unless edit is nil, and returns what the verifier says, with its line.
func complaint(t *testing.T, source string, edit func(*ir.Module)) (line int, message string) {
	t.Helper()
	file, err := irtext.Reader{}.Read(t.Context(), "input", source)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	if edit != nil {
		edit(file.Module)
	}
	invalid, ok := errors.AsType[*verify.Error](verify.Module(file.Module, 0))
	if !ok {
		return 0, ""
	}
	return file.ErrorAt(invalid.Global, invalid.Inst, invalid.Message).Line, invalid.Message
}

func TestRefusals(t *testing.T) {
	var messages []string
	for _, c := range refusedTexts {
		line, message := complaint(t, c.source, nil)
		if line != c.line || !strings.Contains(message, c.want) {
			t.Errorf("%s\ngives line %d: %s\nwant line %d: %s", c.source, line, message, c.line, c.want)
		}
		messages = append(messages, message)
	}
	for _, c := range refusedEdits {
		if _, message := complaint(t, c.source, nil); message != "" {
			t.Errorf("%s\ngives %q before any edit", c.source, message)
		}
		_, message := complaint(t, c.source, c.edit)
		if !strings.Contains(message, c.want) {
			t.Errorf("%s\nonce edited, gives %q, want %q", c.source, message, c.want)
		}
		messages = append(messages, message)
	}
	for place, pattern := range refusalsInSource(t) {
		if !slices.ContainsFunc(messages, pattern.MatchString) {
			t.Errorf("%s: no case is refused with %s", place, pattern)
		}
	}
}

// refusalsInSource returns a pattern for each message that the verifier's source spells out.
func refusalsInSource(t *testing.T) map[string]*regexp.Regexp {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	patterns := map[string]*regexp.Regexp{}
	files := token.NewFileSet()
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if format := refusalFormat(node); format != "" {
				pattern := strings.NewReplacer("%s", ".*", "%d", ".*").Replace(regexp.QuoteMeta(format))
				patterns[files.Position(node.Pos()).String()] = regexp.MustCompile("^" + pattern + "$")
			}
		}
	}
	if len(patterns) < len(refusedTexts) {
		t.Fatalf("only %d refusals were found", len(patterns))
	}
	return patterns
}

// refusalFormat returns the format of the message, if the node is a call of fail, require or requireType.
func refusalFormat(node ast.Node) string {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return ""
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !slices.Contains([]string{"fail", "require", "requireType"}, method.Sel.Name) {
		return ""
	}
	for _, arg := range call.Args {
		literal, ok := arg.(*ast.BasicLit)
		if !ok {
			continue
		}
		format, _ := strconv.Unquote(literal.Value)
		if method.Sel.Name == "requireType" {
			format += " has type %s"
		}
		return format
	}
	return ""
}

func TestOddButValid(t *testing.T) {
	for _, source := range []string{
		in("ret i32 0|dead:|%a = add i32 %a, 1|br label %dead"),
		in("br i1 %c, label %b, label %b|b:|%v = phi i32 [ 1, %entry ], [ 1, %entry ]|ret i32 %v"),
		"declare i32 @llvm.genx.GenISA.WaveShuffleIndex.odd.suffix(i32, i32)",
		"declare float @llvm.genx.GenISA.bfrev(i8, i8)",
		"@g = global i8 0\n@a = alias i8, ptr @g\n@b = alias i8, ptr @a\n@c = alias i8, ptr @a",
	} {
		if _, message := complaint(t, source, nil); message != "" {
			t.Errorf("%s\ngives %s", source, message)
		}
	}
}

func BenchmarkChainOfAliases(b *testing.B) {
	var source strings.Builder
	source.WriteString("@a0 = global i8 0\n")
	for n := range 10_000 {
		fmt.Fprintf(&source, "@a%d = alias i8, ptr @a%d\n", n+1, n)
	}
	m, err := irtext.Parse("input", source.String())
	for err == nil && b.Loop() {
		err = verify.Module(m, 1)
	}
	if err != nil {
		b.Fatal(err)
	}
}
