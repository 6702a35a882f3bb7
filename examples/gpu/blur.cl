// Without a qualifier, the pointer is generic: the helper serves any memory.
__attribute__((noinline)) static float mean(const float *window, int width) {
  float sum = 0;
  for (int i = 0; i < width; i++)
    sum += window[i];
  return sum / width;
}

// Blurs a row twice. The row has width - 1 elements of padding.
kernel void blur(global float *out, global const float *row, int width) {
  local float once[256];
  size_t lane = get_local_id(0);
  once[lane] = mean(row + lane, width);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane + width <= 256)
    out[lane] = mean(once + lane, width);
}
