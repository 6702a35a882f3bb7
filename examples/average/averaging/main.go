// Command averaging is llopt with the pass "average" added.
package main

import (
	"github.com/llopt/llopt/examples/average"
	"github.com/llopt/llopt/pkg/command"
)

func main() { command.Main(average.Pass) }
