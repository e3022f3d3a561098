# Each of these includes itself once for each instruction set.
set(kernels align.cpp fourier.cpp multiply.cpp network.cpp pool.cpp rowwise.cpp filter.cpp
  segments.cpp views.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Left to where the linker puts it, the product's loop is up to a tenth slower.
set_source_files_properties(multiply.cpp PROPERTIES COMPILE_OPTIONS -falign-loops=64)

add_library(coverseek_cpu STATIC
  ${kernels}
  chain.cpp
  cpu.cpp
  embedder.cpp
  index.cpp
  points.cpp
  quantized_rows.cpp
  segment_index.cpp
  segment_tile.cpp
  sequence_index.cpp)
target_link_libraries(coverseek_cpu PUBLIC coverseek_base PkgConfig::coverseek_hwy)

add_module(coverseek_algebra algebra.cpp)
target_link_libraries(coverseek_algebra PRIVATE Eigen3::Eigen PkgConfig::coverseek_openblas)

# Each kernel is built for SSSE3, AVX2, and AVX-512 without and with VNNI; or for NEON. Highway
# picks one at run time. The kernels keep vectors in arrays, which rules out SVE.
target_compile_definitions(coverseek_cpu PUBLIC
  HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  target_compile_options(coverseek_cpu PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-mssse3>)
endif()
