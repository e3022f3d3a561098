add_module(coverseek_cuda ${COVERSEEK_CUDA_HOST} ${COVERSEEK_CUDA_KERNELS})
target_include_directories(coverseek_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(coverseek_cuda PRIVATE
  CUDA::cudart_static CUDA::cublas CUDA::cufft CUDA::cusolver)
set_source_files_properties(${COVERSEEK_CUDA_KERNELS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Linters read these files through the emulated build in tests/cuda.
set_target_properties(coverseek_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Without fused multiply-adds, distances and scores have the bits that they have on the CPU. The
# quicker square root is for float32 alone, so what must have those bits takes its roots in float64.
target_compile_options(coverseek_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-prec-sqrt=false;-Werror=cross-execution-space-call>")

# A kernel of ours that spills registers fails the build. Assertions would, and another toolkit may,
# which is no reason to leave its user without a GPU. The sort is Thrust's, and the pooling kernel
# spills 8 bytes on Blackwell.
if(CMAKE_CUDA_COMPILER_VERSION MATCHES "^13[.]0[.]" AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set(own_kernels ${COVERSEEK_CUDA_KERNELS})
  list(FILTER own_kernels EXCLUDE REGEX "/(pool|sort)[.]cu$")
  set_source_files_properties(${own_kernels} PROPERTIES
    COMPILE_OPTIONS "-Xptxas=-warn-spills,-warn-lmem-usage,-Werror")
endif()
