package target

import (
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
)

// Overrides are what the user says of the target, as with opt's flags. An empty field says nothing.
type Overrides struct {
	// Triple and DataLayout replace those of the module.
	Triple, DataLayout string
	// CPU is the "target-cpu" of each function that names none.
	CPU string
	// Features, such as "+a,-b", are appended to the "target-features" of each function.
	Features string
}

// Validate fails if the data layout is malformed.
func (o Overrides) Validate() error {
	_, err := ParseLayout(o.DataLayout)
	return err
}

// Apply writes the overrides into m, since what passes make of it holds only for that target.
func (o Overrides) Apply(m *ir.Module) {
	if o.Triple != "" {
		m.TargetTriple = o.Triple
	}
	if o.DataLayout != "" {
		m.DataLayout = o.DataLayout
	}
	for _, f := range m.Funcs {
		if len(f.Blocks) == 0 {
			continue
		}
		if o.CPU != "" && !irx.HasAttr(f.FuncAttrs, "target-cpu") {
			setStringAttr(f, "target-cpu", o.CPU)
		}
		if o.Features != "" {
			features := o.Features
			if old, _ := irx.FindAttr(f.FuncAttrs, "target-features"); old.Args != "" {
				features = old.Args + "," + features
			}
			setStringAttr(f, "target-features", features)
		}
	}
}

func setStringAttr(f *ir.Func, key, value string) {
	others := irx.WithoutFuncAttrs(f.FuncAttrs, key)
	f.FuncAttrs = append(slices.Clip(others), irx.Attr{Name: key, Args: value, Quoted: true})
}
