// Command llopt-cc is a compiler launcher. It does what a clang command would,
// with llopt run on the device code between clang's optimizer and its code
// generator. See docs/builds.md.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/llopt/llopt/pkg/command"
)

// asLLOpt, as the first argument, makes this program llopt, so that it needs no other installed.
const asLLOpt = "--llopt"

const usage = `Usage: llopt-cc COMPILER [ARGUMENTS...]

Runs a clang command, with llopt between its optimizer and its code generator for
CUDA, HIP and OpenCL device code. Any other command is run as it is.

  llopt-cc clang++ -O3 --offload-arch=sm_80 -c k.cu
  cmake -DCMAKE_CUDA_COMPILER_LAUNCHER=llopt-cc -DCMAKE_HIP_COMPILER_LAUNCHER=llopt-cc ...

Environment:
  LLOPT_FLAGS  flags for llopt, such as -check; {} stands for SOURCE-ARCHITECTURE
  LLOPT        a program to run in place of the llopt that is built in
`

func main() {
	args := os.Args[1:]
	switch {
	case len(args) > 0 && args[0] == asLLOpt:
		os.Args = slices.Delete(os.Args, 1, 2)
		command.Main()
	case len(args) == 1 && slices.Contains([]string{"-h", "-help", "--help"}, args[0]):
		fmt.Print(usage)
	case len(args) == 0 || strings.HasPrefix(args[0], "-"):
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	default:
		os.Exit(launch(args))
	}
}

// launch runs a compiler's command line, and returns its exit status.
func launch(compile []string) int {
	r, err := newRunner()
	if err != nil {
		return report(err)
	}
	p := r.plan(compile)
	if p == nil {
		r.close()
		return report(become(compile))
	}
	defer r.close()
	return r.build(p)
}
