# shellcheck shell=bash
# What run.sh, test.sh and CI share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the Debian or Ubuntu packages that are missing.
install_packages() {
  command -v dpkg-query >/dev/null || return 0 # elsewhere, CMake says what it lacks
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config libcli11-dev libdeflate-dev libfmt-dev \
    libhdf5-dev libhwy-dev liblapacke-dev libopenblas-dev libsqlite3-dev libtbb-dev libxxhash-dev \
    libutf8proc-dev nlohmann-json3-dev libeigen3-dev libavcodec-dev libavformat-dev \
    libswresample-dev libtag1-dev
}

# Installs these packages from PyPI into build/venv.
install_python_packages() {
  install_packages python3-venv
  [[ -x $root/build/venv/bin/pip ]] || /usr/bin/python3 -m venv "$root/build/venv"
  "$root/build/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# Configures build/ with these CMake options. Compiled in groups, the sources build and lint in a
# third of the time.
configure() {
  local generator=(-G Ninja)
  [[ -f $root/build/CMakeCache.txt ]] && generator=()
  cmake -S "$root" -B "$root/build" "${generator[@]}" --log-level=WARNING \
    -DCMAKE_UNITY_BUILD=ON "$@"
}
