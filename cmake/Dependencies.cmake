# Finds the libraries, and names all the missing ones at once, as Debian and Ubuntu call them.

set(missing_packages)
macro(require condition package)
  if(NOT ${condition})
    list(APPEND missing_packages ${package})
  endif()
endmacro()

# Makes the target PkgConfig::coverseek_NAME.
macro(require_module name module package)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(coverseek_${name} QUIET IMPORTED_TARGET ${module})
  endif()
  require(coverseek_${name}_FOUND ${package})
endmacro()

macro(require_package name package)
  find_package(${name} ${ARGN} QUIET)
  require(${name}_FOUND ${package})
endmacro()

find_package(PkgConfig QUIET)
require(PKG_CONFIG_FOUND pkg-config)
require_package(CLI11 libcli11-dev)
# Asked for 3.4, Eigen 5 would decline, so the version is checked afterwards.
require_package(Eigen3 libeigen3-dev NO_MODULE)
if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "coverseek needs Eigen 3.4 or newer, but ${Eigen3_DIR} has ${Eigen3_VERSION}")
endif()
require_package(Iconv libc6-dev) # part of glibc, but a library of its own in conda
require_package(TBB libtbb-dev)
require_package(fmt libfmt-dev)
require_package(nlohmann_json nlohmann-json3-dev)
require_module(deflate libdeflate libdeflate-dev)
require_module(hdf5 hdf5 libhdf5-dev)
require_module(hwy libhwy libhwy-dev)
require_module(openblas openblas libopenblas-dev)
find_file(COVERSEEK_LAPACK_HEADER lapack.h HINTS ${coverseek_openblas_INCLUDE_DIRS})
require(COVERSEEK_LAPACK_HEADER liblapacke-dev)
require_module(sqlite sqlite3 libsqlite3-dev)
require_module(utf8proc libutf8proc libutf8proc-dev)
require_module(xxhash libxxhash libxxhash-dev)

if(COVERSEEK_AUDIO AND PKG_CONFIG_FOUND)
  pkg_check_modules(ffmpeg QUIET IMPORTED_TARGET
    libavformat libavcodec libswresample libavutil>=57.28)
  set(COVERSEEK_HAS_AUDIO ${ffmpeg_FOUND})
endif()
if(COVERSEEK_AUDIO AND NOT COVERSEEK_HAS_AUDIO)
  message(STATUS "No FFmpeg 5.1 or newer: building without the audio reader")
endif()
if(COVERSEEK_HAS_AUDIO)
  require_module(taglib taglib>=1.12 libtag1-dev)
endif()

if(COVERSEEK_PYTHON)
  require_package(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module)
endif()

# pip shows nothing of a build that succeeds, so what is otherwise optional must fail it.
if(SKBUILD AND COVERSEEK_AUDIO)
  require(COVERSEEK_HAS_AUDIO "libavcodec-dev;libavformat-dev;libswresample-dev;libtag1-dev")
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "coverseek lacks some system packages. On Debian or Ubuntu, run:\n"
    "  sudo apt install ${missing_packages}\n"
    "docs/install.md says what each is for, and how to build without FFmpeg.")
endif()
