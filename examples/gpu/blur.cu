#include "gpu.h"

// It is given shared memory and global memory, so clang reads both through generic pointers.
__device__ __attribute__((noinline)) float mean(const float *window, int width) {
  float sum = 0;
  for (int i = 0; i < width; i++)
    sum += window[i];
  return sum / width;
}

// Blurs a row twice. The row has width - 1 elements of padding.
__global__ void blur(float *out, const float *row, int width) {
  __shared__ float once[256];
  once[lane()] = mean(row + lane(), width);
  barrier();
  if (lane() + width <= 256)
    out[lane()] = mean(once + lane(), width);
}
