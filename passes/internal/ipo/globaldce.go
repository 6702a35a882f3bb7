package ipo

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/internal/references"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/pass"
)

var globalDCEPass = &pass.Pass{
	Name: "globaldce",
	Doc: "Erases the functions and variables that nothing reaches and no other module needs. Run first, it saves " +
		"all work on them. The default pipelines run it as globaldce<whole-program>, which acts only under that flag.",
	Variants: []*pass.Pass{
		{Name: "globaldce", Parameter: "whole-program", Rules: []*pass.Rule{deadGlobal},
			Module: pruneWholeProgram, KeepsOpen: true},
	},
	Rules:     []*pass.Rule{deadGlobal},
	Module:    eraseDeadGlobals,
	KeepsOpen: true,
}

var elimAvailExternPass = &pass.Pass{
	Name:      "elim-avail-extern",
	Doc:       "Turns each available_externally function into a declaration, once nothing more will be inlined.",
	Rules:     []*pass.Rule{borrowedBody},
	Module:    dropBorrowedBodies,
	KeepsOpen: true,
}

var (
	deadGlobal = &pass.Rule{
		Name:     "dead-global",
		Identity: "unreached global => nothing",
		When: "It is internal, linkonce, available_externally or only declared, or with -whole-program any function " +
			"but a kernel or main. Nothing in its comdat is reached, and no named metadata lists it.",
	}
	borrowedBody = &pass.Rule{
		Name:     "borrowed-body",
		Identity: "define available_externally f => declare f",
		When:     "No alias names f, and no block of it has its address taken.",
	}
)

func dropBorrowedBodies(c *pass.Context, m *edit.Module) {
	isAliased := map[constant.Constant]bool{}
	for _, object := range resolveObjects(m.IR) {
		isAliased[object] = true
	}
	for _, f := range m.Definitions() {
		if f.IR.Linkage == enum.LinkageAvailableExternally && !isAliased[f.IR] && !hasAddressedBlock(f) &&
			c.BeginIn(borrowedBody, f) {
			m.DropBody(f.IR)
		}
	}
}

func hasAddressedBlock(f *edit.Func) bool {
	f.Open()
	return slices.ContainsFunc(slices.Collect(f.Blocks()), (*edit.Block).IsAddressTaken)
}

// aliasedObjects has the function or variable that each alias leads to, or nil.
type aliasedObjects map[*ir.Alias]constant.Constant

// resolveObjects follows each chain of aliases only as far as no earlier one has.
func resolveObjects(m *ir.Module) aliasedObjects {
	objects := aliasedObjects{}
	for _, start := range m.Aliases {
		var chain []*ir.Alias
		object := constant.Constant(start)
		for {
			alias, ok := object.(*ir.Alias)
			if !ok {
				break
			}
			if found, isSeen := objects[alias]; isSeen {
				object = found
				break
			}
			objects[alias] = nil // which ends a cycle in unverified input
			chain = append(chain, alias)
			object = nil
			if named := irx.AppendGlobals(nil, alias.Aliasee); named != nil {
				object = named[0]
			}
		}
		for _, alias := range chain {
			objects[alias] = object
		}
	}
	return objects
}

// comdatOf returns the comdat of a global, which for an alias is that of its object.
func (objects aliasedObjects) comdatOf(global constant.Constant) *ir.ComdatDef {
	if alias, ok := global.(*ir.Alias); ok {
		global = objects[alias]
	}
	switch g := global.(type) {
	case *ir.Func:
		return g.Comdat
	case *ir.Global:
		return g.Comdat
	}
	return nil
}

func pruneWholeProgram(c *pass.Context, m *edit.Module) {
	if c.WholeProgram {
		eraseDeadGlobals(c, m)
	}
}

func eraseDeadGlobals(c *pass.Context, m *edit.Module) {
	m.Definitions() // which lists the new ones
	objects := resolveObjects(m.IR)
	live := findLive(c, m, objects)
	var dead []constant.Constant
	for global := range irx.Globals(m.IR) {
		if !live[global] {
			dead = append(dead, global)
		}
	}
	if dead == nil || !c.BeginAt(deadGlobal, dead...) {
		return
	}
	m.Erase(dead...)
	used := map[*ir.ComdatDef]bool{}
	for global := range irx.Globals(m.IR) {
		used[objects.comdatOf(global)] = true
	}
	m.IR.ComdatDefs = slices.DeleteFunc(m.IR.ComdatDefs, func(comdat *ir.ComdatDef) bool { return !used[comdat] })
}

// findLive marks in waves, so that the bodies of each can be read in parallel.
func findLive(c *pass.Context, m *edit.Module, objects aliasedObjects) map[constant.Constant]bool {
	live := make(map[constant.Constant]bool, len(m.IR.Funcs))
	members := map[*ir.ComdatDef][]constant.Constant{}
	mentions := listed(m.IR)
	for global := range irx.Globals(m.IR) {
		if comdat := objects.comdatOf(global); comdat != nil {
			members[comdat] = append(members[comdat], global)
		}
		if isRoot(c, global) {
			mentions = append(mentions, global)
		}
	}
	for len(mentions) > 0 {
		var wave []*edit.Func
		for n := 0; n < len(mentions); n++ {
			global := mentions[n]
			if live[global] {
				continue
			}
			live[global] = true
			mentions = appendTied(references.AppendRoots(mentions, global), global)
			comdat := objects.comdatOf(global)
			mentions = append(mentions, members[comdat]...)
			delete(members, comdat)
			if raw, ok := global.(*ir.Func); ok && m.Definition(raw) != nil {
				wave = append(wave, m.Definition(raw))
			}
		}
		found := make([][]constant.Constant, len(wave))
		m.Each(wave, func(n int) { found[n] = wave[n].Mentions() })
		mentions = slices.Concat(found...)
	}
	return live
}

// appendTied appends the globals that the metadata of another names, as !associated and !func_sanitize do.
func appendTied(mentions []constant.Constant, global constant.Constant) []constant.Constant {
	var attachments ir.Metadata
	switch g := global.(type) {
	case *ir.Func:
		attachments = g.Metadata
	case *ir.Global:
		attachments = g.Metadata
	}
	for _, attachment := range attachments {
		for _, item := range irx.Items(attachment.Node) {
			if tied, ok := irx.ValueIn(item).(constant.Constant); ok {
				mentions = irx.AppendGlobals(mentions, tied)
			}
		}
	}
	return mentions
}

func isRoot(c *pass.Context, global constant.Constant) bool {
	switch g := global.(type) {
	case *ir.Func:
		if len(g.Blocks) == 0 {
			return strings.HasPrefix(g.GlobalName, "llvm.dbg.") // which records call, though that is no use
		}
		if isEntry := c.Target.IsKernel(g) || g.GlobalName == "main"; isEntry ||
			irx.HasAttr(g.FuncAttrs, "referenced-indirectly") {
			return true
		}
		return !isDiscardable(g.Linkage) && !c.WholeProgram
	case *ir.Global:
		return g.Init != nil && !isDiscardable(g.Linkage) || irx.Attachment(g.Metadata, "associated") != nil
	case *ir.Alias:
		return !isDiscardable(g.Linkage)
	}
	return true
}

func isDiscardable(linkage enum.Linkage) bool {
	switch linkage {
	case enum.LinkageInternal, enum.LinkagePrivate, enum.LinkageLinkOnce, enum.LinkageLinkOnceODR,
		enum.LinkageAvailableExternally:
		return true
	}
	return false
}

// listed returns the globals in the tuples under named metadata, such as !nvvm.annotations, which later tools read.
func listed(m *ir.Module) (globals []constant.Constant) {
	seen := map[*metadata.Tuple]bool{}
	var work []metadata.Field
	for _, def := range irx.NamedMetadata(m) {
		for _, node := range def.Nodes {
			work = append(work, irx.Items(node)...)
		}
	}
	for n := 0; n < len(work); n++ {
		if tuple, ok := work[n].(*metadata.Tuple); ok && !seen[tuple] {
			seen[tuple] = true
			work = append(work, tuple.Fields...)
		} else if c, ok := irx.ValueIn(work[n]).(constant.Constant); ok {
			globals = irx.AppendGlobals(globals, c)
		}
	}
	return globals
}
