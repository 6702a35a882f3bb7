package explain

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

//go:embed page.html
var pageTemplate string

// Page collects what the HTML report shows. Its fields are for the template.
type Page struct {
	Title   string
	Totals  []bars
	Entries []entry
	Steps   []pageStep
	Remarks []remarkGroup
}

// bars is one measure before and after, with lengths in percent.
type bars struct {
	Name                    string
	Before, After           int
	BeforeWidth, AfterWidth float64
}

type entry struct {
	Name string
	Bars []bars
}

type pageStep struct {
	Pass  *pass.Pass
	Fired map[string]int
	Diffs []pageDiff
}

type pageDiff struct {
	Function       string
	Added, Removed int
	// Runs joins neighbouring lines of one kind, which keeps a large page light.
	Runs []run
}

type run struct{ Class, Text string }

type remarkGroup struct {
	Pass, Rule string
	Missed     bool
	Lines      []string
}

// Observer returns the one that collects each pass's diffs.
func (page *Page) Observer() llopt.Observer {
	const context = 3
	return watchChanges(func(*ir.Func) bool { return true }, func(p *pass.Pass, changes []change) {
		step := pageStep{Pass: p}
		for _, c := range changes {
			step.Diffs = append(step.Diffs, newPageDiff(c.function, c.diff(context)))
		}
		page.Steps = append(page.Steps, step)
	})
}

func newPageDiff(function string, lines []diffLine) pageDiff {
	d := pageDiff{Function: function}
	for len(lines) > 0 {
		mark := lines[0].mark
		text := []byte(nil)
		n := 0
		for ; n < len(lines) && lines[n].mark == mark; n++ {
			text = append(append(text, mark), lines[n].text...)
		}
		class := "same"
		switch mark {
		case '+':
			class = "added"
			d.Added = d.Added + n
		case '-':
			class = "removed"
			d.Removed = d.Removed + n
		case '@':
			class = "gap"
			text = text[1:]
		}
		d.Runs = append(d.Runs, run{class, string(text)})
		lines = lines[n:]
	}
	return d
}

// Write prints the page for a result that has a census and remarks.
func (page *Page) Write(w io.Writer, r *llopt.Result) error {
	var largest llopt.Counts
	after := map[string]llopt.Counts{}
	for _, c := range slices.Concat(r.Before.Entries, r.After.Entries) {
		largest = llopt.Counts{Instructions: max(largest.Instructions, c.Instructions), Accesses: max(largest.Accesses, c.Accesses), Generic: max(largest.Generic, c.Generic)}
	}
	for _, c := range r.After.Entries {
		after[c.Name] = c
	}
	page.Totals = chart(r.Before.Total, r.After.Total, r.Before.Total)
	for _, c := range r.Before.Entries {
		page.Entries = append(page.Entries, entry{c.Name, chart(c, after[c.Name], largest)})
	}
	for i := range page.Steps {
		page.Steps[i].Fired = r.Steps[i].Fired
	}
	for _, remark := range r.Remarks {
		page.addRemark(remark)
	}
	t, err := template.New("page").Parse(pageTemplate)
	if err == nil {
		err = t.Execute(w, page)
	}
	return errors.WithStack(err)
}

func chart(before, after, scale llopt.Counts) (list []bars) {
	for _, m := range measures {
		full := float64(max(m.of(scale), m.of(after), 1))
		list = append(list, bars{m.name, m.of(before), m.of(after), 100 * float64(m.of(before)) / full, 100 * float64(m.of(after)) / full})
	}
	return list
}

func (page *Page) addRemark(r pass.Remark) {
	i := slices.IndexFunc(page.Remarks, func(g remarkGroup) bool { return g.Pass == r.Pass && g.Rule == r.Rule && g.Missed == r.Missed })
	if i < 0 {
		i = len(page.Remarks)
		page.Remarks = append(page.Remarks, remarkGroup{Pass: r.Pass, Rule: r.Rule, Missed: r.Missed})
	}
	line := "@" + r.Function + ": " + r.Message
	if r.Location.Line > 0 {
		line = place(r.Location) + " " + line
	}
	page.Remarks[i].Lines = append(page.Remarks[i].Lines, line)
}
