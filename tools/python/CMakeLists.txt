find_package(nanobind 3 CONFIG REQUIRED)

nanobind_add_module(coverseek-python NB_SUPPRESS_WARNINGS
  catalogs.cpp comparison.cpp distances.cpp evaluation.cpp grouping.cpp jobs.cpp lists.cpp
  models.cpp module.cpp pages.cpp records.cpp scanning.cpp scores.cpp search.cpp tracks.cpp
  values.cpp)
set_target_properties(coverseek-python PROPERTIES OUTPUT_NAME _core UNITY_BUILD ON)
target_link_libraries(coverseek-python PRIVATE coverseek_library fmt::fmt)
# Not ours to warn about or to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

nanobind_add_stub(coverseek-python-stubs
  INCLUDE_PRIVATE MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:coverseek-python>
  DEPENDS coverseek-python)

# The package is one folder, so the module and the program find their companions beside them.
set(package DESTINATION coverseek COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS coverseek-python ${COVERSEEK_PROGRAMS} ${package})
install(FILES coverseek/__init__.py coverseek/__main__.py coverseek/_lists.py coverseek/py.typed
  ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi ${package})
