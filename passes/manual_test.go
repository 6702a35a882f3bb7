package passes_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/passes.md")

const (
	manualPath = "../docs/passes.md"
	marker     = "<!-- The rest is generated: go test ./passes -update -->\n"
)

func TestManualIsCurrent(t *testing.T) {
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, generated, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), marker)
	switch want := manual(); {
	case generated == want:
	case !*update:
		t.Error("docs/passes.md is out of date; run: go test ./passes -update")
	default:
		if err := os.WriteFile(manualPath, []byte(introduction+marker+want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func manual() string {
	var text strings.Builder
	text.WriteString("\n## Pipelines\n\n| Flags | Passes, in order |\n|---|---|\n")
	for _, platform := range []target.Platform{"", "dg2"} {
		var links []string
		for _, name := range passes.Default(platform) {
			links = append(links, link(name))
		}
		fmt.Fprintf(&text, "| %s | %s |\n", map[bool]string{true: "none", false: "`-platform`"}[platform == ""], strings.Join(links, ", "))
	}
	text.WriteString("\n## Index\n\n| Pass | What it does |\n|---|---|\n")
	for _, p := range passes.All() {
		fmt.Fprintf(&text, "| %s | %s |\n", link(p.Name), prose(p.Summary()))
	}
	for _, p := range passes.All() {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n", p.Name, prose(p.Doc))
		for _, alias := range p.Aliases {
			fmt.Fprintf(&text, "It also answers to `%s`.\n", alias)
		}
		text.WriteString("\n| Rule | Identity | Conditions | Needs |\n|---|---|---|---|\n")
		for _, rule := range p.Rules {
			fmt.Fprintf(&text, "| %s | `%s` | %s | %s |\n", rule.Name, strings.ReplaceAll(rule.Identity, "|", `\|`), conditions(rule), rule.Needs)
		}
	}
	return text.String()
}

func link(name string) string {
	anchor, _, _ := strings.Cut(strings.ToLower(name), "<")
	return fmt.Sprintf("[%s](#%s)", prose(name), anchor)
}

func prose(text string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "_", `\_`).Replace(strings.Join(strings.Fields(text), " "))
}

func conditions(rule *pass.Rule) string {
	if rule.Relaxed == "" {
		return prose(rule.When)
	}
	return strings.TrimSpace(prose(rule.When) + " **With -relaxed:** " + prose(rule.Relaxed))
}

func TestEveryPassIsDescribed(t *testing.T) {
	var names []string
	for _, p := range passes.All() {
		if err := p.Validate(); err != nil || p.Doc == "" || slices.Contains(names, p.Name) {
			t.Errorf("pass %s is malformed, undocumented or listed twice: %v", p.Name, err)
		}
		names = append(names, p.Name)
		for _, rule := range p.Rules {
			if rule.Identity == "" || rule.Needs&pass.Relaxed != 0 && rule.Relaxed == "" {
				t.Errorf("rule %s of %s must state its identity, and any liberty that it takes", rule.Name, p.Name)
			}
		}
	}
}
