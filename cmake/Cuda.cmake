# Looks for a CUDA toolkit, and sets COVERSEEK_HAS_CUDA if there is one that can build the back end.

set(COVERSEEK_HAS_CUDA FALSE)
if(NOT COVERSEEK_CUDA)
  return()
endif()

# NVIDIA's packages leave nvcc off the PATH.
find_program(COVERSEEK_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(COVERSEEK_NVCC AND NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${COVERSEEK_NVCC})
endif()

# This builds a small project, so it also rules out a host compiler that nvcc refuses.
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE) # Look again next time.
  message(STATUS "No working CUDA compiler: building without the CUDA back end")
  return()
endif()

# Machine code for Turing, for Ampere and Ada, for Hopper, and for Blackwell if the toolkit knows it.
# Any other new GPU compiles Hopper's PTX.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_gpus)
  if(known_gpus MATCHES "sm_120")
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
  endif()
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "No CUDA toolkit of version 12 or newer: building without the CUDA back end")
  return()
endif()
foreach(library cudart_static cublas cufft cusolver)
  if(NOT TARGET CUDA::${library})
    message(STATUS "The CUDA toolkit lacks ${library}: building without the CUDA back end")
    return()
  endif()
endforeach()

# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(COVERSEEK_HAS_CUDA TRUE)

# The module and the emulated tests are built from the same files.
file(GLOB COVERSEEK_CUDA_KERNELS CONFIGURE_DEPENDS kernels/*.cu)
file(GLOB COVERSEEK_CUDA_HOST CONFIGURE_DEPENDS kernels/*.cpp src/backend/cuda/*.cpp)
