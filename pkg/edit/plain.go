package edit

import (
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// KnownAndPlain is KnownAndFitting for a call that does just what its row says:
// no operand bundle adds to it, and no strictfp ties it to the rounding mode of the moment.
func (i *Inst) KnownAndPlain() *known.Func {
	row := i.KnownAndFitting()
	if row == nil || len(*i.Site().Bundles) > 0 || irx.HasAttr(*i.Site().FuncAttrs, "strictfp") {
		return nil
	}
	return row
}
