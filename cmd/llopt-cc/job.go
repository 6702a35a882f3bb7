package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// job is one command of clang's driver: a program and its arguments.
type job []string

func (j job) has(flag string) bool { return slices.Contains(j, flag) }

// value returns the word after a flag, or "".
func (j job) value(flag string) string {
	if at := slices.Index(j, flag); 0 <= at && at < len(j)-1 {
		return j[at+1]
	}
	return ""
}

// isClang reports whether the job is the compiler proper, and not an assembler, linker or bundler.
func (j job) isClang() bool { return len(j) > 1 && j[1] == "-cc1" }

func (j job) output() string { return j.value("-o") }

// input returns the file that a job of the compiler reads. The driver names it after "-x LANGUAGE".
func (j job) input() string { return j[j.inputIndex()] }

func (j job) inputIndex() int {
	for at := len(j) - 1; at >= 2; at-- {
		if j[at-2] == "-x" {
			return at
		}
	}
	return len(j) - 1
}

// actionIndex returns the place of the flag that says what kind of code a job of the compiler writes, or -1.
// The last such flag wins, and -E or -fsyntax-only there means that no code is written.
func (j job) actionIndex() int {
	for at, word := range slices.Backward(j) {
		switch word {
		case "-S", "-emit-obj", "-emit-llvm", "-emit-llvm-bc":
			return at
		case "-E", "-Eonly", "-fsyntax-only", "-ast-dump", "-emit-pch":
			return -1
		}
	}
	return -1
}

func (j job) makesDeviceCode() bool {
	architecture, _, _ := strings.Cut(j.value("-triple"), "-")
	isGPU := slices.ContainsFunc([]string{"nvptx", "amdgcn", "r600", "spir"}, func(family string) bool {
		return strings.HasPrefix(architecture, family)
	})
	return j.isClang() && isGPU && j.actionIndex() >= 0
}

// isOffloading reports whether the job is one of several that compile the same source, for a host and its devices.
func (j job) isOffloading() bool { return j.has("-aux-triple") }

// isFinalCode reports whether no other device code will be linked with the job's.
// CUDA and HIP promise that unless the code is relocatable.
func (j job) isFinalCode() bool {
	emitsIR := strings.HasPrefix(j[j.actionIndex()], "-emit-llvm")
	return j.has("-fcuda-is-device") && !j.has("-fgpu-rdc") && !emitsIR
}

// unit names the code of a device job by its source and architecture, as in "saxpy-sm_80".
func (j job) unit() string {
	source := filepath.Base(j.value("-main-file-name"))
	architecture := j.value("-target-cpu")
	if architecture == "" {
		architecture, _, _ = strings.Cut(j.value("-triple"), "-")
	}
	return strings.TrimSuffix(source, filepath.Ext(source)) + "-" + architecture
}

// frontEnd returns the first half of a device job, which ends with optimized IR in a file.
func (j job) frontEnd(ir string) job {
	half := slices.Clone(j)
	half[j.actionIndex()] = "-emit-llvm"
	half[slices.Index(j, "-o")+1] = ir
	return half
}

// frontEndFlags must not take effect a second time. Each is given with the number of words that follow it.
var frontEndFlags = map[string]int{
	"-mlink-builtin-bitcode":     1,
	"-mlink-bitcode-file":        1,
	"-dependency-file":           1,
	"-serialize-diagnostic-file": 1,
	"-opt-record-file":           1,
	"-discard-value-names":       0, // textual IR cannot be read without its names
	"-v":                         0,
}

// backEnd returns the second half of a device job, which generates code from the IR on its standard input.
func (j job) backEnd() job {
	whole := slices.Clone(j)
	input := j.inputIndex()
	whole[input-1] = "ir"
	whole[input] = "-"
	var half job
	for at := 0; at < len(whole); at++ {
		if values, drop := frontEndFlags[whole[at]]; drop {
			at += values
			continue
		}
		half = append(half, whole[at])
	}
	return append(half, "-disable-llvm-passes", "-Wno-unknown-warning-option")
}
