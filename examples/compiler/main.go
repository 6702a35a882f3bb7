// Command compiler is a whole optimizing compiler on llir and llopt. Its language is the part of Go that has only
// functions, ints, if, for and println.
//
//	go run ./examples/compiler examples/compiler/testdata/collatz.go | lli
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: compiler FILE.go")
	}
	m, err := compile(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
}

func compile(ctx context.Context, path string) (*ir.Module, error) {
	m, err := translate(path)
	if err != nil {
		return nil, err
	}
	_, err = llopt.OptimizeModule(ctx, m, llopt.Options{Settings: pass.Settings{Level: 2}})
	return m, err
}
