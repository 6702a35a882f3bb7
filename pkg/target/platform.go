package target

import (
	"slices"

	"github.com/pkg/errors"
)

// Platform names an Intel GPU.
type Platform string

// Platforms lists the Intel GPUs, oldest first.
func Platforms() []Platform {
	return []Platform{"skl", "tgllp", "dg2", "mtl", "pvc", "bmg", "lnl", "ptl"}
}

// Validate fails unless p is empty or one of Platforms.
func (p Platform) Validate() error {
	if p != "" && !slices.Contains(Platforms(), p) {
		return errors.Errorf("unknown platform %q: the platforms are %v", string(p), Platforms())
	}
	return nil
}

// HasDP4A reports whether the hardware has a four-way dot product of bytes.
func (p Platform) HasDP4A() bool { return p != "" && p != "skl" }

// RegisterBytes returns the size of one general register.
func (p Platform) RegisterBytes() int {
	if slices.Index(Platforms(), p) >= slices.Index(Platforms(), "pvc") {
		return 64
	}
	return 32
}
