add_executable(coverseek-program
  program/alignment_text.cpp
  program/arguments.cpp
  program/catalog_commands.cpp
  program/compare_command.cpp
  program/demo_command.cpp
  program/diagnostic_commands.cpp
  program/eval_command.cpp
  program/eval_output.cpp
  program/group_command.cpp
  program/list_command.cpp
  program/main.cpp
  program/model_commands.cpp
  program/output.cpp
  program/output_checks.cpp
  program/papers_command.cpp
  program/scan_command.cpp
  program/search_command.cpp
  program/status_line.cpp
  program/track_text.cpp)
set_target_properties(coverseek-program PROPERTIES OUTPUT_NAME coverseek)
target_link_libraries(coverseek-program PRIVATE
  coverseek_library fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(coverseek-program coverseek-reader coverseek_algebra)

foreach(companion coverseek-audio-reader coverseek_cuda)
  if(TARGET ${companion})
    add_dependencies(coverseek-program ${companion})
  endif()
endforeach()

# Nothing in it is hot, and it is by far the slowest file to optimize.
set_source_files_properties(program/arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

# What tools/score/fit.py fits the score's constants to.
add_executable(coverseek-score-pairs score/pairs.cpp)
target_link_libraries(coverseek-score-pairs PRIVATE coverseek_library coverseek_devices)
