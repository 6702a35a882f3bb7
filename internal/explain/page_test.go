package explain_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/explain"
	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/llopt"
)

// visit does what a reader would, and then replaces the page by what it saw.
const visit = `<script type="module">
const seen = [];
const all = selector => [...document.querySelectorAll(selector)];
const note = (what, selector) => seen.push(what + ": " + all(selector).map(e => e.textContent).join(" | "));
const follow = a => { history.replaceState(null, "", a.hash); return draw(); };
const inspect = () => seen.push("images " + document.images.length +
  ", overflow " + (document.documentElement.scrollWidth > innerWidth));

await draw();
note("first", "details:first-child > summary > code");
note("accesses", "details:first-child td");
seen.push("kernels " + all("details").length);
all("main > button")[0].click();
seen.push("then " + all("details").length);
inspect();

await follow(all("details:first-child td a").at(-1));
note("function", "h2");
note("added", ".added");
inspect();

await follow(all("nav a")[1]);
all("input")[0].value = "x>3999";
all("input")[0].oninput();
note("found", "td");

await follow(all("nav a")[2]);
note("passes", "summary");
document.body.textContent = seen.join("\n");
</script>`

const worstKernel = `
define spir_kernel void @_Z5worstPf(ptr addrspace(1) %p) !dbg !1 {
  %generic = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  %loaded = load ptr addrspace(4), ptr addrspace(4) %generic, align 8, !dbg !4
  store i32 0, ptr addrspace(4) %loaded, align 4, !dbg !5
  ret void
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!1 = distinct !DISubprogram(name: "worst", file: !2, unit: !0)
!2 = !DIFile(filename: "<img src=f>.cl", directory: "")
!4 = !DILocation(line: 4, column: 1, scope: !1)
!5 = !DILocation(line: 5, column: 1, scope: !1)
`

func TestPageInABrowser(t *testing.T) {
	const kernels = 4000
	var source strings.Builder
	for n := range kernels {
		fmt.Fprintf(&source, `define spir_kernel void @"</script><img src=x>%d"(ptr addrspace(1) %%"<img src=y>") {
  %%generic = addrspacecast ptr addrspace(1) %%"<img src=y>" to ptr addrspace(4)
  store i32 0, ptr addrspace(4) %%generic, align 4
  ret void
}
`, n)
	}
	source.WriteString(worstKernel)
	page := explain.Page{Title: "</title><img src=z>"}
	all := regexp.MustCompile("")
	result, err := llopt.Optimize(t.Context(), "input", source.String(), llopt.Options{
		Passes: []string{"igc-gas-resolve"},
		Census: true, Remarks: all, MissedRemarks: all, Observers: []llopt.Observer{page.Observer()},
	})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := page.Write(&text, result); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(text.String()+visit), 0o600); err != nil {
		t.Fatal(err)
	}
	dom := testenv.Run(t, "", "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--virtual-time-budget=60000", "--dump-dom", "file://"+path)
	_, body, _ := strings.Cut(html.UnescapeString(dom), "<body>")
	for _, want := range []string{
		`first: worst\(float\*\)\n`,
		`accesses: left \| <img src=f>.cl:5:1 \| 1 → 1 generic \| worst.* stays generic: .*read from memory`,
		`gone \| <img src=f>.cl:4:1 \| 1 → 0 generic \| worst\(float\*\) \| igc-gas-resolve`,
		`kernels 100\nthen 200\nimages 0, overflow false\n`,
		`function: worst\(float\*\)\nadded: .*load ptr addrspace\(4\), ptr addrspace\(1\) %p.*\n` +
			`images 0, overflow false\n`,
		`found: </script><img src=x>3999 \| igc-gas-resolve\n`,
		`passes: igc-gas-resolve functions changed: 4001 · `,
	} {
		if !regexp.MustCompile(want).MatchString(body) {
			t.Errorf("the browser did not see %s in\n%.2000s", want, body)
		}
	}
}
