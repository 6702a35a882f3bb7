package command

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// wrongPasses stand in for bugs.
var wrongPasses = []*pass.Pass{
	{Name: "panics", Func: func(*pass.Context, *edit.Func) { panic("on purpose") }},
	{Name: "adds-nsw", Func: func(_ *pass.Context, f *edit.Func) {
		for _, add := range f.Find(op.Add) {
			add.SetFlags(op.NSW)
		}
	}},
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"llopt":             func() { Main(wrongPasses...) },
		"write-interrupted": writeInterrupted,
	})
}

// write-interrupted held|last FILE interrupts itself halfway through writing.
func writeInterrupted() {
	raise := map[string]shield{"held": holdInterrupts, "last": ignoreInterrupts}[os.Args[1]]
	err := writeFile(os.Args[2], raise, func(w io.Writer) error {
		self, _ := os.FindProcess(os.Getpid())
		fmt.Fprintln(w, "before")
		err := self.Signal(os.Interrupt)
		time.Sleep(50 * time.Millisecond) // lets it arrive
		fmt.Fprintln(w, "after")
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	if os.Args[1] == "held" {
		time.Sleep(time.Minute) // the next file
	}
}

func TestScripts(t *testing.T) {
	kernel, err := filepath.Abs("../../fixtures/pipeline/particles.ll")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("KERNEL", kernel)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": testenv.Status, "oversize": oversize},
	})
}

// oversize FILE makes a sparse file that is just past the limit.
func oversize(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), nil, 0o600))
	ts.Check(os.Truncate(ts.MkAbs(args[0]), irtext.MaxSize+1))
}
