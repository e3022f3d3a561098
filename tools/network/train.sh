#!/usr/bin/env bash
# Installs what is missing, and trains the embedding network. docs/network.md has the details.
# Usage: tools/network/train.sh CLEAN_MIDI MODEL.safetensors [OPTION...]
# PYTHON may name an interpreter that has the packages in requirements.txt already.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

install_build_packages
[[ -f $root/build/coverseek-midi-stems ]] || configure -DCMAKE_BUILD_TYPE=Release
cmake --build "$root/build" --target coverseek-midi-stems --parallel "$(nproc)" |
  sed -u '/no work to do/d'
[[ -n ${PYTHON:-} ]] || install_python_packages -r "$root/tools/network/requirements.txt"
exec "${PYTHON:-$root/build/venv/bin/python}" "$root/tools/network/train.py" \
  --stems-program "$root/build/coverseek-midi-stems" "$@"
