#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages
install_packages libboost-context-dev libgmock-dev libgtest-dev librapidcheck-dev \
  ffmpeg python3-dev python3-h5py python3-numpy python3-pandas python3-pytest python3-scipy \
  python3-sklearn
install_python_packages 'nanobind>=3,<4'
configure -DCOVERSEEK_TESTS=ON -DCOVERSEEK_PYTHON=ON \
  -DPython{,3}_EXECUTABLE="${PYTHON:-/usr/bin/python3}" \
  -Dnanobind_DIR="$("$root/build/venv/bin/python" -m nanobind --cmake_dir)"
cmake --build "$root/build" --parallel "$(nproc)"
ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)" "$@"
