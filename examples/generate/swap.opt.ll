target triple = "spir64"

define spir_kernel void @swap(ptr addrspace(1) %pair) {
  %1 = load <2 x i32>, ptr addrspace(1) %pair, align 8
  %2 = shufflevector <2 x i32> %1, <2 x i32> undef, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %2, ptr addrspace(1) %pair, align 8
  ret void
}
