package check

import (
	"fmt"
	"strings"

	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/internal/syntax"
)

// isExported reports whether other modules or the host may rely on a definition.
func (p *pair) isExported(s *interp.Symbol) bool {
	isOwn := s.Defined && s.Linkage != enum.LinkageAvailableExternally
	if !isOwn || s.IsInternal() || s.Unnamed || strings.HasPrefix(s.Name, "@llvm.") {
		return false
	}
	return !p.WholeProgram || s.IsVariable || s.Kernel || s.Name == "@main"
}

// compareInterfaces returns a result for each exported symbol that is not as it was.
func (p *pair) compareInterfaces() (results []Result) {
	for _, was := range p.before.Symbols {
		if !p.isExported(was) {
			continue
		}
		if result := p.compareSymbols(was, p.after.Symbol(was.Name)); result.Verdict != Agrees {
			result.Function = was.Name
			result.Changed = 1
			results = append(results, result)
		}
	}
	return results
}

func (p *pair) compareSymbols(was, is *interp.Symbol) Result {
	differs := func(format, before, after string) Result {
		example := &Counterexample{Entry: was.Name}
		example.Before = fmt.Sprintf(format, before)
		example.After = fmt.Sprintf(format, after)
		return Result{Verdict: Differs, Counterexample: example}
	}
	// Whoever uses such a symbol has a copy.
	discardable := was.Linkage == enum.LinkageLinkOnce || was.Linkage == enum.LinkageLinkOnceODR
	switch {
	case is == nil && discardable:
	case is == nil || !is.Defined:
		return differs("the module %s", "defines it", "does not define it")
	case linkageOf(was) != linkageOf(is):
		return differs("its linkage is %s", linkageOf(was), linkageOf(is))
	case visibilityOf(was) != visibilityOf(is):
		return differs("its visibility is %s", visibilityOf(was), visibilityOf(is))
	case was.IsAlias != is.IsAlias: // the alias took the place of its target
	case was.TypePrint != is.TypePrint:
		return differs("it is of type %s", was.SpellType(), is.SpellType())
	case was.Convention != is.Convention:
		return differs("its convention is %s", syntax.CallingConvName(was.Convention), syntax.CallingConvName(is.Convention))
	case !was.Constant && is.Constant:
		return differs("it is %s", "a variable", "a constant")
	case was.Contents != is.Contents:
		fit, offset := p.compareContents(was)
		if fit == interp.Forbidden {
			return differs(fmt.Sprintf("its initializer has %%s at offset %d", offset), "one byte", "another")
		}
		if fit == interp.Undecided {
			return Result{Verdict: Inconclusive, Reason: "its definition has changed in a way that cannot be compared"}
		}
	}
	return Result{Verdict: Agrees}
}

func (p *pair) compareContents(s *interp.Symbol) (fit interp.Fit, offset int64) {
	// A compiler may run the constructors itself, and keep what they leave.
	const constructors = "@llvm.global_ctors"
	// OpenMP keeps there what its optimizer has found out about a kernel.
	isEnvironment := strings.HasSuffix(s.Name, "_kernel_environment")
	if s.IsAlias || p.redefined[constructors] || isEnvironment {
		return interp.Undecided, 0
	}
	return p.before.CompareInitializers(p.after, s.Name)
}

func linkageOf(s *interp.Symbol) string {
	if s.Linkage == enum.LinkageNone {
		return enum.LinkageExternal.String()
	}
	return s.Linkage.String()
}

func visibilityOf(s *interp.Symbol) string {
	if s.Visibility == enum.VisibilityNone {
		return enum.VisibilityDefault.String()
	}
	return s.Visibility.String()
}

// findRedefined notes the variables and aliases that the versions do not define alike, and those that lead to them.
func (p *pair) findRedefined() {
	p.redefined = map[string]bool{}
	p.hidden = map[string]bool{}
	users := map[string][]string{}
	var work []string
	for _, program := range []*interp.Program{p.before, p.after} {
		for _, s := range program.Symbols {
			for _, name := range s.Mentions {
				users[name] = append(users[name], s.Name)
			}
			was, is := p.before.Symbol(s.Name), p.after.Symbol(s.Name)
			// All stores may go because nothing reads the variable, or because they change nothing.
			losesStores := p.interprocedural && p.before.Escapes(s.Name) && !p.after.Escapes(s.Name)
			if s.IsVariable && s.IsInternal() && losesStores {
				p.hidden[s.Name] = true
			}
			if !s.IsVariable && !s.IsAlias || was != nil && is != nil && was.IsLike(is) {
				continue
			}
			work = append(work, s.Name)
			if s.IsVariable && s.IsInternal() {
				p.hidden[s.Name] = true
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if name := work[0]; !p.redefined[name] {
			p.redefined[name] = true
			work = append(work, users[name]...)
		}
	}
}
