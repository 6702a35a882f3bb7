package uniformity_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/uniformity"
)

// The name of each value says what it is: u for uniform and v for varying.
const source = `define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %u.kept = alloca i32
  %v.guarded = alloca i32
  %v.id = call i32 @_Z12get_local_idj(i32 0)
  %u.group = call i32 @_Z12get_group_idj(i32 0)
  %u.loaded = load i32, ptr addrspace(1) %p
  %u.broadcast = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %v.id, i32 %n, i32 0)
  %v.old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  store i32 %n, ptr %u.kept
  %v.inside = icmp ult i32 %v.id, %n
  br i1 %v.inside, label %loop, label %join
loop:
  %u.i = phi i32 [ 0, %entry ], [ %u.next, %loop ]
  store i32 %n, ptr %v.guarded
  %u.next = add i32 %u.i, 1
  %u.more = icmp ult i32 %u.next, %n
  br i1 %u.more, label %loop, label %join
join:
  %v.which = phi i32 [ 0, %entry ], [ 1, %loop ]
  %u.same = phi i32 [ %n, %entry ], [ %n, %loop ]
  %u.variable = load i32, ptr %u.kept
  %v.variable = load i32, ptr %v.guarded
  br label %search
search:
  %u.j = phi i32 [ 0, %join ], [ %u.step, %search ]
  %u.step = add i32 %u.j, 1
  %v.found = icmp eq i32 %u.j, %v.id
  br i1 %v.found, label %exit, label %search
exit:
  %v.count = add i32 %u.step, 1
  ret void
}
declare i32 @_Z12get_local_idj(i32)
declare i32 @_Z12get_group_idj(i32)
declare i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32, i32, i32)
`

func TestValues(t *testing.T) {
	f := irtest.Func(t, source)
	info := uniformity.Of(f)
	for i := range f.Insts() {
		if i.Name() != "" && info.IsUniform(i) != strings.HasPrefix(i.Name(), "u.") {
			t.Errorf("IsUniform(%s) is %t", i.Ident(), info.IsUniform(i))
		}
	}
}

func TestParametersVaryOutsideKernels(t *testing.T) {
	f := irtest.Func(t, strings.Replace(source, "spir_kernel", "spir_func", 1))
	if uniformity.Of(f).IsUniform(f.Params[1]) {
		t.Error("the parameter of a plain function is uniform")
	}
}
