package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/explain"
	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/llopt"
)

// probe opens every section, and then reports what the browser has laid out.
const probe = `<script>
document.querySelectorAll("details").forEach(d => d.open = true);
const bars = [...document.querySelectorAll("tr:nth-child(2) td:nth-child(2) i")].map(i => i.offsetWidth > 0);
document.body.textContent = ["rows", document.querySelectorAll("tr").length, "bars", bars, "images", document.images.length,
  "added", document.querySelector(".added").offsetHeight > 0, "overflow", document.documentElement.scrollWidth > innerWidth].join(" ");
</script>`

func TestPageInABrowser(t *testing.T) {
	const kernels = 4000 // about 1 MB
	var source strings.Builder
	for n := range kernels {
		fmt.Fprintf(&source, `define spir_kernel void @"<img src=x>%d"(ptr addrspace(1) %%"</pre><img src=y>") {
  %%generic = addrspacecast ptr addrspace(1) %%"</pre><img src=y>" to ptr addrspace(4)
  store i32 0, ptr addrspace(4) %%generic, align 4
  ret void
}
`, n)
	}
	page := explain.Page{Title: "<img src=z>"}
	options := llopt.Options{Census: true, Remarks: regexp.MustCompile(""), Observers: []llopt.Observer{page.Observer()}}
	result, err := llopt.Optimize(t.Context(), "input", source.String(), options)
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	path := filepath.Join(t.TempDir(), "page.html")
	err = page.Write(&html, result)
	if err == nil {
		err = os.WriteFile(path, []byte(html.String()+probe), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	dom := testenv.Run(t, "", "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom", "file://"+path)
	if want := fmt.Sprintf("rows %d bars true,false images 0 added true overflow false", kernels+1); !strings.Contains(dom, want) {
		_, body, _ := strings.Cut(dom, "<body>")
		t.Errorf("got %.200s, want %s", body, want)
	}
}
