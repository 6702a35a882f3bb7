package passes_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/passes"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"a, b<x;y>":                       "a b<x;y>",
		"function(a,b),c":                 "a b c",
		"module(cgscc(function(a)),b),c":  "a b c",
		"function<eager-inv>(loop(a) ),b": "a b",
		"a,repeat<2>(b,repeat<2>(c))":     "a b c c b c c",
		"function(),default<O0>":          "",
		"require<aa>,a,invalidate<all>":   "a",
		"a,default":                       "a " + strings.Join(passes.Default("dg2"), " "),
	} {
		if names, err := passes.Expand(list, "dg2"); err != nil || strings.Join(names, " ") != want {
			t.Errorf("%s gives %q and %v, want %s", list, names, err, want)
		}
	}
}

func TestBadLists(t *testing.T) {
	for list, want := range map[string]string{
		"function(a":                     "lacks a )",
		"a)":                             "a ) too many",
		"function(a)b":                   "a comma must follow",
		"function(a)(b)":                 "a comma must follow",
		"functino(a)":                    `did you mean "function"`,
		"repeat(a)":                      "needs a count",
		"repeat<1000>(repeat<1000>(a))":  "more than 10000",
		"dce,,dce":                       `unknown pass ""`,
		"function(dec)":                  `did you mean "dce"`,
		"defaull":                        `did you mean "default"`,
		"memory-to-register-translation": "the nearest is",
	} {
		names, err := passes.Expand(list, "")
		if err == nil {
			_, err = passes.Named(names)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", list, err, want)
		}
	}
}
