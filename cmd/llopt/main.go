// Command llopt optimizes textual LLVM IR. Run it with -h, or see docs/command-line.md.
package main

import "github.com/llopt/llopt/pkg/command"

func main() { command.Main() }
