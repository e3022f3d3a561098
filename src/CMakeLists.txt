# Sets `variable` to every source of these folders.
function(sources_of variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# What every part needs, the readers and the CUDA module included.
sources_of(base base)
add_library(coverseek_base STATIC ${base} backend/filter.cpp backend/plan.cpp backend/spectrum.cpp)
target_include_directories(coverseek_base PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(coverseek_base PUBLIC fmt::fmt
  PRIVATE Iconv::Iconv TBB::tbb PkgConfig::coverseek_utf8proc ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# As one object file, it would make a program that needs any part of it link oneTBB.
set_target_properties(coverseek_base PROPERTIES UNITY_BUILD OFF)

add_subdirectory(backend/cpu)

add_library(coverseek_devices STATIC backend/check.cpp backend/context.cpp backend/devices.cpp)
target_link_libraries(coverseek_devices PUBLIC coverseek_cpu)

# What the library and the readers share.
sources_of(chroma chroma)
add_library(coverseek_exchange STATIC ${chroma} input/protocol.cpp)
target_link_libraries(coverseek_exchange PUBLIC coverseek_base
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)

# The readers are programs of their own, and only they link the decoders.
add_library(coverseek_midi STATIC input/midi.cpp input/midi_file.cpp input/midi_stems.cpp)
target_link_libraries(coverseek_midi PUBLIC coverseek_exchange)
add_executable(coverseek-reader
  input/da_tacos.cpp input/feature_reader.cpp input/hdf5.cpp input/msd.cpp input/track_file.cpp)
target_link_libraries(coverseek-reader PRIVATE
  coverseek_midi PkgConfig::coverseek_hdf5 PkgConfig::coverseek_deflate)

# For tools/network/ alone, so it is not installed.
add_executable(coverseek-midi-stems input/midi_stems_program.cpp)
target_link_libraries(coverseek-midi-stems PRIVATE coverseek_midi)

if(COVERSEEK_HAS_AUDIO)
  sources_of(audio input/audio)
  list(REMOVE_ITEM audio input/audio/audio_reader.cpp)
  add_library(coverseek_audio STATIC ${audio})
  target_link_libraries(coverseek_audio PUBLIC coverseek_exchange PkgConfig::ffmpeg
    PRIVATE PkgConfig::coverseek_taglib)
  add_executable(coverseek-audio-reader input/audio/audio_reader.cpp)
  target_link_libraries(coverseek-audio-reader PRIVATE coverseek_audio)
endif()

sources_of(library align catalog diagnostics index model report search synth train)
add_library(coverseek_library STATIC ${library}
  input/data_set_lists.cpp
  input/discovery.cpp
  input/distances.cpp
  input/list_columns.cpp
  input/list_entries.cpp
  input/lists.cpp
  input/mirex.cpp
  input/other_files.cpp
  input/pipes.cpp
  input/read_tracks.cpp
  input/reader_pool.cpp
  input/samples.cpp)
add_library(coverseek::coverseek ALIAS coverseek_library)
set_target_properties(coverseek_library PROPERTIES OUTPUT_NAME coverseek EXPORT_NAME coverseek)
target_compile_features(coverseek_library INTERFACE cxx_std_20)
target_include_directories(coverseek_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(coverseek_library PRIVATE
  coverseek_devices coverseek_exchange
  PkgConfig::coverseek_deflate PkgConfig::coverseek_sqlite PkgConfig::coverseek_xxhash
  $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(diagnostics/doctor.cpp PROPERTIES
  COMPILE_DEFINITIONS COVERSEEK_VERSION="${PROJECT_VERSION}")
set(default_model ${CMAKE_CURRENT_SOURCE_DIR}/model/seek-2.safetensors)
set_source_files_properties(model/built_in.cpp PROPERTIES
  COMPILE_DEFINITIONS COVERSEEK_DEFAULT_MODEL="${default_model}" OBJECT_DEPENDS ${default_model})
