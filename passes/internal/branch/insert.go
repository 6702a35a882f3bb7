package branch

import (
	"cmp"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var insertBranchPass = &pass.Pass{
	Name: "igc-InsertBranchOpt",
	Doc: "Branches round accesses that would have no effect. The regkey EnableAtomicBranch, or else " +
		"csInfo.atomicBranch, is a mask: 1 skips adding zero, 2 and 4 read ahead of umax and umin, and 8 reads raw " +
		"buffers with ldrawvector instead of the sampler. EnableThreeWayLoadSpiltOpt, as a regkey or in the module's " +
		"metadata, splits loads, and DisableTypedWriteZeroStoreCheck keeps idle typed writes.",
	Rules: []*pass.Rule{skipZeroAtomic, readBeforeAtomic, threeWayLoad, skipIdleWrite},
	Func:  insertBranches,
}

func insertBranches(c *pass.Context, f *edit.Func) {
	settings := c.Target.IGC.Module
	if mode := atomicMode(cmp.Or(c.Regkeys.Int(target.EnableAtomicBranch),
		settings.Field("csInfo", "atomicBranch").Int(0))); mode != 0 {
		lastToFirst(c, f, op.Call, mode.split)
	}
	if c.Regkeys.On(target.EnableThreeWayLoadSpiltOpt) || settings.Field("enableThreeWayLoadSpiltOpt").Bool(false) {
		lastToFirst(c, f, op.Select, splitThreeWays)
	}
	if !c.Regkeys.On(target.DisableTypedWriteZeroStoreCheck) && c.Allows(skipIdleWrite) && f.MayHave(op.FMul) {
		for _, call := range f.Find(op.Call) {
			moveIdleWrite(c, call)
		}
	}
}
