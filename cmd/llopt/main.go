// Command llopt optimizes textual LLVM IR.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

func main() {
	var o llopt.Options
	o.AddFlags(flag.CommandLine)
	out := flag.String("o", "", "")
	flag.Bool("check", false, "")
	flag.Parse()
	in, w := os.Stdin, os.Stdout
	if flag.NArg() > 0 {
		in, _ = os.Open(flag.Arg(0))
	}
	src, _ := io.ReadAll(in)
	r, err := llopt.Optimize(context.Background(), in.Name(), string(src), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		if f, ok := errors.AsType[*pass.Fault](err); ok {
			fmt.Fprintln(os.Stderr, f.Stack)
		}
		os.Exit(1)
	}
	if *out != "" {
		w, _ = os.Create(*out)
	}
	_ = irtext.Write(w, r.Module, 0)
}
