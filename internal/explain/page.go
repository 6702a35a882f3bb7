package explain

import (
	"bytes"
	"cmp"
	"compress/flate"
	_ "embed" // for the page and its script
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

var (
	//go:embed page.html
	pageMarkup string
	//go:embed page.js
	pageScript string
)

// Page is the HTML report. It holds its data as JSON, and a script draws only the view that is open.
// The diffs and remarks of a function, which are nearly all of the bytes, stay compressed until then.
type Page struct {
	Title string
	// Jobs limits the goroutines. 0 means one for each processor.
	Jobs int

	data      pageData
	functions map[string]*pageFunc
}

// pageData is what page.js reads. A number that stands for a function is its index in Functions.
type pageData struct {
	Title    string
	Measures []string
	Total    measured
	// Entries are the kernels, or all functions if there is none.
	Entries   []pageEntry
	Functions []*pageFunc
	Passes    []*pagePass
	// Rewrites names the rules that fired at each place in the source.
	Rewrites map[string][]string
}

// measured has a number for each measure.
type measured struct{ Before, After []int }

type pageEntry struct {
	Function int
	measured
}

type pageFunc struct {
	// Symbol is as in the IR, and Name as in the source.
	Symbol, Name string
	// Before and After are nil where the function has no body.
	Before, After *pageBody
	// ChangedBy names the passes that changed it, each once.
	ChangedBy []string
	// Details holds its details, as deflated JSON.
	Details []byte

	index   int
	details details
	// missed has the remarks for each place in the source, or for "" without debug information.
	missed map[string][]string
}

type details struct {
	History      []pageChange
	Missed, Done []string
}

type pageChange struct {
	Pass string
	// Diff is empty if the pass deleted the function.
	Diff string
}

type pageBody struct {
	Callees []int
	Slow    []slowPlace
}

// slowPlace counts the slow accesses of one kind at one place in the source.
type slowPlace struct {
	Place, Memory string
	Count         int
	Reasons       []string `json:",omitempty"`
}

// pagePass sums up all the runs of a pass.
type pagePass struct {
	Name, Doc string
	Fired     map[string]int
	// Changed lists the functions that it changed.
	Changed []int
}

// spelled returns the record for a function as the IR spells it, with or without its @.
func (page *Page) spelled(ident string) *pageFunc {
	return page.function(syntax.Unescape(strings.Trim(strings.TrimPrefix(ident, "@"), `"`)))
}

func (page *Page) function(symbol string) *pageFunc {
	f := page.functions[symbol]
	if f != nil {
		return f
	}
	if page.functions == nil {
		page.functions = map[string]*pageFunc{}
	}
	f = &pageFunc{Symbol: symbol, index: len(page.functions), missed: map[string][]string{}}
	page.functions[symbol] = f
	page.data.Functions = append(page.data.Functions, f)
	return f
}

func (page *Page) pass(p *pass.Pass) *pagePass {
	for _, known := range page.data.Passes {
		if known.Name == p.Name {
			return known
		}
	}
	added := &pagePass{Name: p.Name, Doc: p.Doc, Fired: map[string]int{}}
	page.data.Passes = append(page.data.Passes, added)
	return added
}

// Observer returns the one that collects each pass's diffs.
func (page *Page) Observer() llopt.Observer {
	const context = 3
	return watchChanges(func(*ir.Func) bool { return true }, func(p *pass.Pass, changes []change) {
		diffs := make([]string, len(changes))
		parallel.For(page.Jobs, len(changes), func(_, i int) {
			if changes[i].after != "" {
				diffs[i] = changes[i].diff(context)
			}
		})
		summary := page.pass(p)
		for i, c := range changes {
			f := page.spelled(c.function)
			f.details.History = append(f.details.History, pageChange{p.Name, diffs[i]})
			if !slices.Contains(f.ChangedBy, p.Name) {
				f.ChangedBy = append(f.ChangedBy, p.Name)
				summary.Changed = append(summary.Changed, f.index)
			}
		}
	})
}

// Write prints the page for a result that has a census and remarks.
func (page *Page) Write(w io.Writer, r *llopt.Result) error {
	page.data.Title = page.Title
	page.addRemarks(r.Remarks)
	page.addCensus(r.Before, r.After)
	for _, step := range r.Steps {
		for rule, n := range step.Fired {
			page.pass(step.Pass).Fired[rule] += n
		}
	}
	if err := page.packFunctions(); err != nil {
		return err
	}
	data, err := json.Marshal(page.data) // which escapes each <
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s<title>llopt: %s</title>\n<script>\nconst data = %s;\n%s</script>\n",
		pageMarkup, html.EscapeString(page.Title), data, pageScript)
	return err
}

// sourcePlace is "" without debug information.
func sourcePlace(at irx.Location) string {
	if at.Line == 0 {
		return ""
	}
	return place(at)
}

func (page *Page) addRemarks(remarks []pass.Remark) {
	page.data.Rewrites = map[string][]string{}
	for _, r := range remarks {
		f := page.function(r.Function)
		at := sourcePlace(r.Location)
		rule := r.Pass + "/" + r.Rule
		line := strings.TrimSpace(fmt.Sprintf("%s %s [%s]", at, r.Message, rule))
		if r.Missed {
			f.details.Missed = append(f.details.Missed, line)
			f.missed[at] = append(f.missed[at], r.Message)
			continue
		}
		f.details.Done = append(f.details.Done, line)
		if at != "" && !slices.Contains(page.data.Rewrites[at], rule) {
			page.data.Rewrites[at] = append(page.data.Rewrites[at], rule)
		}
	}
}

func (page *Page) addCensus(before, after llopt.Census) {
	for _, m := range measures {
		page.data.Measures = append(page.data.Measures, m.name)
	}
	page.data.Total = measure(before.Total, after.Total)
	remaining := map[string]llopt.Counts{}
	for _, c := range after.Entries {
		remaining[c.Name] = c
	}
	for _, c := range before.Entries {
		entry := pageEntry{page.spelled(c.Name).index, measure(c, remaining[c.Name])}
		page.data.Entries = append(page.data.Entries, entry)
	}
	for _, c := range before.Funcs {
		page.spelled(c.Name).Before = page.body(c, nil)
	}
	for _, c := range after.Funcs {
		f := page.spelled(c.Name)
		f.After = page.body(c, f.missed)
	}
}

func measure(before, after llopt.Counts) (m measured) {
	for _, measure := range measures {
		m.Before = append(m.Before, measure.of(before))
		m.After = append(m.After, measure.of(after))
	}
	return m
}

// body groups the slow accesses of a function, and gives each group the first remarks at its place as reasons.
func (page *Page) body(c llopt.FuncCensus, missed map[string][]string) *pageBody {
	const mostReasons = 3
	body := &pageBody{}
	for _, callee := range c.Callees {
		body.Callees = append(body.Callees, page.spelled(callee).index)
	}
	groups := map[[2]string]int{}
	for _, access := range c.Slow {
		group := slowPlace{Place: sourcePlace(access.Location), Memory: access.Memory.String()}
		key := [2]string{group.Place, group.Memory}
		if _, ok := groups[key]; !ok {
			reasons := slices.Compact(slices.Clone(missed[group.Place]))
			group.Reasons = reasons[:min(len(reasons), mostReasons)]
			groups[key] = len(body.Slow)
			body.Slow = append(body.Slow, group)
		}
		body.Slow[groups[key]].Count++
	}
	return body
}

func (page *Page) packFunctions() error {
	const nameLengthBits = 9 // a short symbol can stand for a name of gigabytes
	functions := page.data.Functions
	compressors := make([]*flate.Writer, parallel.Workers(page.Jobs, len(functions)))
	for i := range compressors {
		compressors[i], _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	}
	failures := make([]error, len(functions))
	parallel.For(page.Jobs, len(functions), func(worker, i int) {
		f := functions[i]
		f.Name = demangle.Filter(f.Symbol, demangle.MaxLength(nameLengthBits))
		var packed bytes.Buffer
		compressor := compressors[worker]
		compressor.Reset(&packed)
		failures[i] = cmp.Or(json.NewEncoder(compressor).Encode(f.details), compressor.Close())
		f.Details = packed.Bytes()
	})
	return cmp.Or(failures...)
}
