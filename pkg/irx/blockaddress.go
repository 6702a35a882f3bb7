package irx

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// BlockAddress is a blockaddress of any pointer type. llir's is always an i8*.
type BlockAddress struct {
	constant.BlockAddress
	Typ types.Type
}

// Type implements value.Value.
func (c *BlockAddress) Type() types.Type { return c.Typ }
func (c *BlockAddress) String() string   { return typed(c) }

// BlockAddressOf returns v if it is either kind of blockaddress, and otherwise nil.
func BlockAddressOf(v value.Value) *constant.BlockAddress {
	if c, ok := v.(*BlockAddress); ok {
		return &c.BlockAddress
	}
	address, _ := v.(*constant.BlockAddress)
	return address
}
