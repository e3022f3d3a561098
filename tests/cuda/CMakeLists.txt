# The CUDA back end's own files, built as C++ and run on the CPU under sanitizers.

find_package(Boost REQUIRED COMPONENTS context)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)

add_library(cuda_emulator STATIC
  arithmetic.cpp cublas.cpp cufft.cpp cusolver.cpp runtime.cpp streams.cpp threads.cpp)
target_include_directories(cuda_emulator PUBLIC . include ${PROJECT_SOURCE_DIR})
target_include_directories(cuda_emulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_emulator PUBLIC coverseek_base PRIVATE Boost::context Eigen3::Eigen)
set_source_files_properties(cusolver.cpp PROPERTIES COMPILE_OPTIONS -O1)

function(emulate_kernels)
  set_source_files_properties(${ARGN} PROPERTIES
    LANGUAGE CXX
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/shim.hpp;-Wno-unknown-pragmas")
endfunction()
emulate_kernels(${COVERSEEK_CUDA_KERNELS})

# Inputs that sit on the kernels' own thresholds. They run on a real GPU too.
add_library(threshold_tests OBJECT thresholds_test.cpp)
target_link_libraries(threshold_tests PUBLIC test_support)
target_link_libraries(coverseek-tests PRIVATE threshold_tests)

add_library(emulated_tests OBJECT devices.cpp machine_test.cpp)
target_link_libraries(emulated_tests PUBLIC test_support cuda_emulator)

set(asan -fsanitize=address,undefined,bounds-strict -fno-sanitize-recover=all)
set(tsan -fsanitize=thread)
foreach(sanitizer asan tsan)
  add_library(emulated_${sanitizer} STATIC ${COVERSEEK_CUDA_KERNELS} ${COVERSEEK_CUDA_HOST})
  target_link_libraries(emulated_${sanitizer} PUBLIC cuda_emulator)
  target_compile_options(emulated_${sanitizer} PUBLIC
    ${${sanitizer}} -O1 -g1 -UNDEBUG -fno-strict-aliasing)
  target_link_options(emulated_${sanitizer} PUBLIC ${${sanitizer}})
endforeach()
# Linters get one command for each file, and one that Clang understands.
set_target_properties(emulated_asan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Without sanitizers it is quick enough for whole commands, which load it in the real module's place.
add_module(emulated_gpu ${COVERSEEK_CUDA_KERNELS} ${COVERSEEK_CUDA_HOST})
target_link_libraries(emulated_gpu PRIVATE cuda_emulator)
target_compile_options(emulated_gpu PRIVATE -O1 -fno-strict-aliasing)
set_target_properties(emulated_gpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Any further sources take the place of the back end's own.
function(add_emulated_suite program sanitizer)
  add_executable(${program} ${ARGN})
  target_link_libraries(${program} PRIVATE
    backend_tests threshold_tests emulated_tests emulated_${sanitizer} GTest::gtest_main)
  set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(${program} coverseek_algebra)
endfunction()

foreach(sanitizer asan tsan)
  add_emulated_suite(cuda-${sanitizer} ${sanitizer})
  add_test(NAME cuda-${sanitizer} COMMAND cuda-${sanitizer} --gtest_brief=1)
endforeach()

# Edits a copy of a kernel with sed, and passes only if the suite then fails with REPORT.
function(plant_bug name)
  cmake_parse_arguments(PARSE_ARGV 1 bug "" "KERNEL;EDIT;SANITIZER;REPORT" "")
  set(original ${PROJECT_SOURCE_DIR}/kernels/${bug_KERNEL})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  add_custom_command(OUTPUT ${copy} DEPENDS ${original} VERBATIM
    COMMAND sed "${bug_EDIT}" ${original} > ${copy})
  emulate_kernels(${copy})
  add_emulated_suite(${name} ${bug_SANITIZER} ${copy})
  add_test(NAME cuda-${name}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/must-fail.sh "${bug_REPORT}" $<TARGET_FILE:${name}>)
endfunction()

plant_bug(missing-barrier KERNEL count_certain.cu EDIT "/__syncthreads()/d"
  SANITIZER tsan REPORT "ThreadSanitizer: data race")
plant_bug(global-overrun KERNEL shrink.cu EDIT "s/window >= activations/window > activations/"
  SANITIZER asan REPORT "Assertion .index < size_. failed")
plant_bug(shared-overrun KERNEL align.cu EDIT "s/sizeof(Shared)/& - 32/"
  SANITIZER asan REPORT "AddressSanitizer: use-after-poison")
