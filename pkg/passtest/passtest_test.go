package passtest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/passtest"
)

const folderVariable = "PASSTEST_FOLDER"

// TestMain lets the test binary stand in for a user's, so that its failures can be watched.
func TestMain(m *testing.M) {
	if folder := os.Getenv(folderVariable); folder != "" {
		wrong := &pass.Pass{Name: "wrong", Func: func(_ *pass.Context, f *edit.Func) {
			f.Find(op.Add)[0].SetFlags(op.NSW)
		}}
		test := testing.InternalTest{Name: "TestFixtures", F: func(t *testing.T) { passtest.Run(t, folder, wrong) }}
		testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
	}
	m.Run()
}

func runIn(t *testing.T, folder string, flags ...string) (output string, passed bool) {
	t.Helper()
	command := exec.CommandContext(t.Context(), os.Args[0], flags...)
	command.Env = append(os.Environ(), folderVariable+"="+folder)
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

const function = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  %unused = mul i32 %x, 2\n  ret i32 %y\n}\n"

func TestUpdateWritesTheDiff(t *testing.T) {
	folder := folderWith(t, map[string]string{"a.ll": "; llopt: -passes=dce\n" + function})
	if output, passed := runIn(t, folder); passed || !strings.Contains(output, "-passtest.update") {
		t.Errorf("without a diff: %s", output)
	}
	runIn(t, folder, "-passtest.update")
	diff, err := os.ReadFile(filepath.Join(folder, "a.diff"))
	if !strings.Contains(string(diff), "\n-  %unused = mul i32 %x, 2\n") {
		t.Errorf("the diff is %q: %v", diff, err)
	}
	if output, passed := runIn(t, folder); !passed {
		t.Errorf("with the diff: %s", output)
	}
}

const unnamed = `; llopt: -passes=dce
define i32 @f(i32 %0) {
  %2 = add i32 %0, 9
  %3 = mul i32 %0, 2
  ret i32 %3
}
`

func TestTheDiffShowsNoRenumbering(t *testing.T) {
	const want = `--- before
+++ after
@@ -1,6 +1,5 @@
 
 define i32 @f(i32 %0) {
-  %2 = add i32 %0, 9
   %3 = mul i32 %0, 2
   ret i32 %3
 }
`
	folder := folderWith(t, map[string]string{"a.ll": unnamed})
	runIn(t, folder, "-passtest.update")
	if diff, err := os.ReadFile(filepath.Join(folder, "a.diff")); string(diff) != want {
		t.Errorf("the diff is\n%s%v", diff, err)
	}
}

func TestAPlainDiffPasses(t *testing.T) {
	const plain = `--- before
+++ after
@@ -1,6 +1,5 @@
 
 define i32 @f(i32 %0) {
-  %2 = add i32 %0, 9
-  %3 = mul i32 %0, 2
-  ret i32 %3
+  %2 = mul i32 %0, 2
+  ret i32 %2
 }
`
	if output, passed := runIn(t, folderWith(t, map[string]string{"a.ll": unnamed, "a.diff": plain})); !passed {
		t.Error(output)
	}
}

func TestFailuresThatNoUpdateHides(t *testing.T) {
	inside := strings.Replace(function, "{\n", "{\n  ; stays: why\n", 1)
	quoted := strings.Replace(function, "@f", `@"a(b"`, 1)
	for want, files := range map[string]map[string]string{
		"b.diff has no input":                  {"a.ll": "; llopt: -passes=verify\n" + function, "b.diff": ""},
		"has no line such as":                  {"a.ll": function},
		"@f changed, but must stay: why":       {"a.ll": "; llopt: -passes=dce\n; stays: why\n" + function},
		"changes the behaviour of @f":          {"a.ll": "; llopt: -passes=wrong\n" + function},
		"line 2: no function is defined right": {"a.ll": "; llopt: -passes=verify\n; stays: why\n\n" + function},
		"line 7: no function is defined right": {"a.ll": "; llopt: -passes=verify\n" + function + "; stays: why"},
		"line 3: no function is defined right": {"a.ll": "; llopt: -passes=verify\n" + inside},
		`@"a(b" changed, but must stay: CRLF`:  {"a.ll": "\uFEFF ; Stays: CRLF\r\n; llopt: -passes=dce\r\n" + quoted},
		"no fixtures were read":                nil,
	} {
		output, passed := runIn(t, folderWith(t, files), "-passtest.update")
		if passed || !strings.Contains(output, want) {
			t.Errorf("want %q, got:\n%s", want, output)
		}
	}
}
