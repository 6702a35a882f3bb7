package passes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/spelling"
	"github.com/llopt/llopt/pkg/target"
)

// defaultName stands in a list for the default pipeline.
const defaultName = "default"

// adaptors are the words with which opt groups passes by the unit that they work on.
// Each of llopt's passes knows its own unit, so a group means no more than its members.
var adaptors = []string{"module", "cgscc", "function", "loop", "loop-mssa", "devirt", "repeat"}

// longestList bounds what nested repeats can ask for.
const longestList = 10_000

// Expand turns a list in opt's syntax, such as "default,function(sroa,dce)", into the names of its passes.
func Expand(list string, platform target.Platform) ([]string, error) {
	if strings.TrimSpace(list) == "" {
		return nil, nil
	}
	type group struct{ start, times int }
	var names []string
	var open []group
	for rest := list + ","; rest != ""; {
		end := strings.IndexAny(rest, ",()")
		word := strings.TrimSpace(rest[:end])
		mark := rest[end]
		closed := strings.HasSuffix(list[:max(len(list)+1-len(rest), 0)], ")")
		rest = rest[end+1:]
		switch {
		case closed && (word != "" || mark == '('):
			return nil, errors.Errorf("in the list of passes %q, a comma must follow each )", list)
		case mark == '(':
			times, err := repetitions(word)
			if err != nil {
				return nil, err
			}
			open = append(open, group{len(names), times})
		case word == "" && (closed || mark == ')'):
		default:
			names = append(names, expandWord(word, platform)...)
		}
		if mark != ')' {
			continue
		}
		if len(open) == 0 {
			return nil, errors.Errorf("the list of passes %q has a ) too many", list)
		}
		last := open[len(open)-1]
		open = open[:len(open)-1]
		members := names[last.start:]
		if last.start+len(members)*last.times > longestList {
			return nil, errors.Errorf("the list of passes %q has more than %d of them", list, longestList)
		}
		names = append(names[:last.start], slices.Repeat(members, last.times)...)
	}
	if len(open) > 0 {
		return nil, errors.Errorf("the list of passes %q lacks a )", list)
	}
	return names, nil
}

// splitParameter splits "name<parameter>".
func splitParameter(word string) (name, parameter string) {
	name, parameter, _ = strings.Cut(word, "<")
	return name, strings.TrimSuffix(parameter, ">")
}

// repetitions returns how often an adaptor runs its group.
func repetitions(adaptor string) (int, error) {
	name, parameter := splitParameter(adaptor)
	if !slices.Contains(adaptors, name) {
		return 0, errors.Errorf("%q cannot hold a list of passes%s", adaptor, spelling.Suggest(name, adaptors))
	}
	if name != "repeat" {
		return 1, nil
	}
	times, err := strconv.Atoi(parameter)
	if err != nil || times < 0 || times > longestList {
		return 0, errors.Errorf("%q needs a count from 0 to %d, as in repeat<2>", adaptor, longestList)
	}
	return times, nil
}

// expandWord returns the passes that one word of a list stands for.
func expandWord(word string, platform target.Platform) []string {
	switch name, _ := splitParameter(word); {
	case word == defaultName:
		return Default(platform)
	case LevelOf(word) > 0:
		return Optimizing(platform)
	case word == defaultName+"<O0>", name == "require", name == "invalidate": // analyses come and go by themselves
		return nil
	}
	return []string{word}
}

// LevelOf returns 2 for a list that has default<O2> in it, and so on, and 0 for any other.
func LevelOf(list string) int {
	for level := 3; level > 0; level-- {
		if strings.Contains(list, fmt.Sprintf("%s<O%d>", defaultName, level)) {
			return level
		}
	}
	return 0
}
