// The little that blur.cu needs of CUDA's or HIP's headers, so that it compiles with neither SDK installed.
#pragma once

#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct dim3 { unsigned x, y, z; };
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, unsigned long shared = 0, void *stream = nullptr);
extern "C" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args, unsigned long shared, void *stream);
#endif

#if defined(__AMDGCN__)
__device__ inline unsigned lane() { return __builtin_amdgcn_workitem_id_x(); }
__device__ inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#elif defined(__NVPTX__)
__device__ inline unsigned lane() { return __nvvm_read_ptx_sreg_tid_x(); }
__device__ inline void barrier() { __syncthreads(); }
#else
__device__ unsigned lane();
__device__ void barrier();
#endif
