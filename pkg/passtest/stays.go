package passtest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/syntax"
)

var (
	staysComment = regexp.MustCompile(`(?mi)^\x{FEFF}?[ \t]*;+[ \t]*stays:(.*)`)
	// definition matches from the end of a comment, over any further ones, to the name of a function.
	definition = regexp.MustCompile(`^\n(?:[ \t]*;.*\n)*[ \t]*define\s[^@]*@("[^"]*"|[^\s(]+)`)
)

// checkStays holds the texts of functions, by name, to the "; stays:" comments of a source.
func checkStays(source string, before, after map[string]string) (failures []error) {
	for _, comment := range staysComment.FindAllStringSubmatchIndex(source, -1) {
		name := nameBelow(source[comment[1]:], before)
		if before[name] == "" {
			line := 1 + strings.Count(source[:comment[0]], "\n")
			failures = append(failures, fmt.Errorf(`line %d: no function is defined right below this "; stays:"`, line))
		} else if before[name] != after[name] {
			reason := strings.TrimSpace(source[comment[2]:comment[3]])
			failures = append(failures, fmt.Errorf("%s changed, but must stay: %s", name, reason))
		}
	}
	return failures
}

// nameBelow returns the name of the function that follows a comment, as the texts have it, or "".
func nameBelow(rest string, texts map[string]string) string {
	found := definition.FindStringSubmatch(rest)
	if found == nil {
		return ""
	}
	if texts["@"+found[1]] != "" {
		return "@" + found[1]
	}
	return ir.GlobalIdent{GlobalName: syntax.Unescape(strings.Trim(found[1], `"`))}.Ident() // it has needless quotes
}
