package target

import "github.com/llir/llvm/ir/types"

// PaddedFieldSize returns the size of field i of a struct with the padding that follows it.
func (l *Layout) PaddedFieldSize(t *types.StructType, i int) int64 {
	end := l.AllocSize(t)
	if i+1 < len(t.Fields) {
		end = l.FieldOffset(t, i+1)
	}
	return end - l.FieldOffset(t, i)
}
