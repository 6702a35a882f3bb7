package alias_test

import (
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/op"
)

const surroundings = `
@g = global i32 0
@h = global i32 0
@table = constant i32 0
declare void @keeps(ptr)
declare void @borrows(ptr nocapture)
declare void @reads(ptr readonly) argmemonly nosync
declare void @anything()
declare void @llvm.stackrestore(ptr)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"pair", !2, i64 0, !2, i64 4}
!4 = !{!"outer", !1, i64 0, !3, i64 4}
!5 = !{!"int", !{!"another root"}, i64 0}
`

func TestMayWrite(t *testing.T) {
	// The question is whether the instruction ahead of the last load may write what that reads.
	for name, c := range map[string]struct {
		body string
		want bool
	}{
		"two arguments":        {"store i32 0, ptr %q\n load i32, ptr %p", true},
		"overlapping bytes":    {"%e = getelementptr i8, ptr %p, i64 3\n store i8 0, ptr %e\n load i32, ptr %p", true},
		"the next byte":        {"%e = getelementptr i8, ptr %p, i64 4\n store i8 0, ptr %e\n load i32, ptr %p", false},
		"two globals":          {"store i32 0, ptr @g\n load i32, ptr @h", false},
		"global and argument":  {"store i32 0, ptr @g\n load i32, ptr %p", true},
		"constant":             {"call void @anything()\n load i32, ptr @table", false},
		"select of two":        {"%s = select i1 %c, ptr @g, ptr @h\n store i32 0, ptr %s\n load i32, ptr @h", true},
		"select within one":    {"%e = getelementptr i8, ptr @g, i64 1\n %s = select i1 %c, ptr @g, ptr %e\n store i8 0, ptr %s\n load i32, ptr @h", false},
		"borrowed variable":    {"%v = alloca i32\n call void @borrows(ptr %v)\n call void @anything()\n load i32, ptr %v", false},
		"variable as argument": {"%v = alloca i32\n call void @borrows(ptr %v)\n load i32, ptr %v", true},
		"kept variable":        {"%v = alloca i32\n call void @keeps(ptr %v)\n call void @anything()\n load i32, ptr %v", true},
		"variable as integer":  {"%v = alloca i32\n %n = ptrtoint ptr %v to i64\n %w = inttoptr i64 %n to ptr\n store i32 0, ptr %w\n load i32, ptr %v", true},
		"restored stack":       {"%v = alloca i32, i1 %c\n call void @llvm.stackrestore(ptr %p)\n load i32, ptr %v", true},
		"fixed frame":          {"%v = alloca i32\n call void @llvm.stackrestore(ptr %p)\n load i32, ptr %v", false},
		"readonly argument":    {"call void @reads(ptr %p)\n load i32, ptr %p", false},
		"fence":                {"fence acquire\n load i32, ptr %p", true},
		"generic and local":    {"%l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)\n store i32 0, ptr addrspace(4) %l\n load i32, ptr %p", false},
		"two fields":           {"store i32 0, ptr %q, !tbaa !{!3, !2, i64 0}\n load i32, ptr %p, !tbaa !{!3, !2, i64 4}", false},
		"field and scalar":     {"store i32 0, ptr %q, !tbaa !{!3, !2, i64 0}\n load i32, ptr %p, !tbaa !{!2, !2, i64 0}", true},
		"nested field":         {"store i32 0, ptr %q, !tbaa !{!4, !2, i64 8}\n load i32, ptr %p, !tbaa !{!3, !2, i64 4}", true},
		"other nested field":   {"store i32 0, ptr %q, !tbaa !{!4, !2, i64 4}\n load i32, ptr %p, !tbaa !{!3, !2, i64 4}", false},
		"two roots":            {"store i32 0, ptr %q, !tbaa !{!5, !5, i64 0}\n load i32, ptr %p, !tbaa !{!3, !2, i64 4}", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := irtest.Func(t, "define void @f(ptr %p, ptr %q, ptr addrspace(3) %local, i1 %c) {\n"+c.body+"\nret void\n}"+surroundings)
			load := f.Find(op.Load)[0]
			analysis := alias.New(f)
			if got := analysis.MayWrite(load.Prev(), new(analysis.Of(load))); got != c.want {
				t.Errorf("MayWrite is %t for\n%s", got, c.body)
			}
		})
	}
}
