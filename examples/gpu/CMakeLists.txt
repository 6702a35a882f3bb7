# Compiles blur.cu as HIP, for the host and two AMD GPUs. With llopt: -DCMAKE_CXX_COMPILER_LAUNCHER=llopt-cc
cmake_minimum_required(VERSION 3.20)
project(blur LANGUAGES CXX)

add_library(blur STATIC blur.cu)
set_source_files_properties(blur.cu PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xhip")
target_compile_options(blur PRIVATE -O3 --offload-arch=gfx90a --offload-arch=gfx1100 -nogpuinc -nogpulib)
