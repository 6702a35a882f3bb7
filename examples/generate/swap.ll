target triple = "spir64"

define spir_kernel void @swap(ptr addrspace(1) %pair) {
  %first = addrspacecast ptr addrspace(1) %pair to ptr addrspace(4)
  %second = getelementptr inbounds i32, ptr addrspace(4) %first, i64 1
  %a = load i32, ptr addrspace(4) %first, align 8
  %b = load i32, ptr addrspace(4) %second, align 4
  store i32 %b, ptr addrspace(4) %first, align 8
  store i32 %a, ptr addrspace(4) %second, align 4
  ret void
}
