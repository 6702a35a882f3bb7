# Compiles blur.cu for two NVIDIA GPUs. With llopt: make CXX='llopt-cc clang++'
CXX = clang++
CXXFLAGS = -O3 --cuda-device-only --cuda-feature=+ptx80 -nogpuinc -nogpulib

all: blur.sm_75.ptx blur.sm_80.ptx

blur.%.ptx: blur.cu
	$(CXX) $(CXXFLAGS) --offload-arch=$* -MMD -MF $@.d -S $< -o $@

-include *.d
