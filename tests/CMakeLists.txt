find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_support STATIC support/reference.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC
  coverseek_library coverseek_devices GTest::gtest GTest::gmock rapidcheck)
# Tests compile in half the time this way, and only the reference is heavy.
target_compile_options(test_support INTERFACE -O1)

# The suite that every back end passes. A program that links it defines `test_backends`.
add_library(backend_tests OBJECT
  backend/check_test.cpp
  backend/embedder_test.cpp
  backend/fitting_test.cpp
  backend/index_test.cpp
  backend/network_test.cpp
  backend/points_test.cpp
  backend/segment_index_test.cpp
  backend/sequence_index_test.cpp)
target_link_libraries(backend_tests PUBLIC test_support)

add_executable(coverseek-mock-reader input/mock_reader.cpp)
target_link_libraries(coverseek-mock-reader PRIVATE coverseek_exchange)

add_module(stand_in_gpu backend/stand_in_gpu.cpp)
target_link_libraries(stand_in_gpu PRIVATE coverseek_cpu)

add_library(mock_file_system MODULE catalog/mock_file_system.cpp)
set_target_properties(mock_file_system PROPERTIES CXX_VISIBILITY_PRESET default)

add_executable(coverseek-tests
  align/compare_test.cpp
  backend/devices.cpp
  base/cpu_quota_test.cpp
  base/npy_test.cpp
  base/output_file_test.cpp
  base/safetensors_test.cpp
  base/text_test.cpp
  base/workers_test.cpp
  catalog/store_test.cpp
  catalog/track_data_test.cpp
  chroma/beats_test.cpp
  index/add_test.cpp
  index/recordings_test.cpp
  input/lists_test.cpp
  input/reader_pool_test.cpp
  model/model_test.cpp
  search/evaluate_test.cpp
  search/group_test.cpp
  search/rerank_test.cpp
  search/scan_test.cpp
  search/search_test.cpp
  train/train_test.cpp)
target_compile_options(coverseek-tests PRIVATE -Wno-sign-compare)
target_link_libraries(coverseek-tests PRIVATE backend_tests GTest::gtest_main)
add_dependencies(coverseek-tests coverseek-program coverseek-mock-reader)
add_test(NAME library COMMAND coverseek-tests --gtest_brief=1)

# Apart, so that the tests that go to a GPU host need no FFmpeg.
if(COVERSEEK_HAS_AUDIO)
  add_executable(coverseek-audio-tests input/audio/stages_test.cpp)
  target_compile_options(coverseek-audio-tests PRIVATE -Wno-sign-compare)
  target_link_libraries(coverseek-audio-tests PRIVATE coverseek_audio test_support GTest::gtest_main)
  add_test(NAME library-audio COMMAND coverseek-audio-tests --gtest_brief=1)
endif()

# tools/fuzz.sh builds and runs these. Here they are only kept compiling.
add_library(fuzz_targets OBJECT fuzz/list.cpp fuzz/midi.cpp fuzz/model.cpp fuzz/npy.cpp)
target_link_libraries(fuzz_targets PRIVATE coverseek_base)
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)

# The tests of the program, as its users run it. They need pytest, NumPy, h5py, scikit-learn and
# the ffmpeg command.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME program
  COMMAND Python3::Interpreter -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/program)
set_tests_properties(program PROPERTIES ENVIRONMENT COVERSEEK=$<TARGET_FILE:coverseek-program>)

add_test(NAME layers COMMAND Python3::Interpreter -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)

# The package, laid out as in a wheel; and the installed library. Both read audio.
if(COVERSEEK_PYTHON AND COVERSEEK_HAS_AUDIO)
  add_test(NAME python-package COMMAND ${CMAKE_COMMAND}
    --install ${PROJECT_BINARY_DIR} --component python --prefix ${PROJECT_BINARY_DIR}/python)
  add_test(NAME python
    COMMAND Python::Interpreter -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python-package PROPERTIES FIXTURES_SETUP package)
  set_tests_properties(python PROPERTIES FIXTURES_REQUIRED package ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;COVERSEEK_BUILD=${PROJECT_BINARY_DIR}")
endif()
