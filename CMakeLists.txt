cmake_minimum_required(VERSION 3.25)
project(coverseek VERSION 0.1.0 DESCRIPTION "Cover-song search" LANGUAGES C CXX)

option(COVERSEEK_CUDA "Build the CUDA back end if the toolkit is there" ON)
option(COVERSEEK_AUDIO "Build the audio reader if FFmpeg 5.1 or newer is there" ON)
option(COVERSEEK_PYTHON "Build the Python package, with nanobind" OFF)
option(COVERSEEK_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# The program looks for the readers and the modules beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Installed, they still find a CUDA toolkit or other libraries that are off the loader's path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A distance has the same bits everywhere only if no compiler fuses a product into a sum.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  # In a unity build, GCC takes source files for headers.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>")

include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

# A shared object that the library loads when it needs it.
function(add_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE coverseek_base)
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--no-undefined)
endfunction()

add_subdirectory(src)
if(COVERSEEK_HAS_CUDA)
  add_subdirectory(src/backend/cuda)
endif()

add_subdirectory(tools)
set(COVERSEEK_PROGRAMS coverseek-program coverseek-reader coverseek_algebra)
foreach(optional coverseek-audio-reader coverseek_cuda)
  if(TARGET ${optional})
    list(APPEND COVERSEEK_PROGRAMS ${optional})
  endif()
endforeach()
if(COVERSEEK_PYTHON)
  add_subdirectory(tools/python)
endif()
include(cmake/Install.cmake)

if(COVERSEEK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(COVERSEEK_HAS_CUDA)
    add_subdirectory(tests/cuda)
  endif()
endif()
