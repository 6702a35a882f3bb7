// Package generate optimizes a kernel at build time and embeds the result.
package generate

import _ "embed" // for the kernel

//go:generate go run github.com/llopt/llopt/cmd/llopt -check swap.ll -o swap.opt.ll

// Kernel is swap.ll, optimized.
//
//go:embed swap.opt.ll
var Kernel string
