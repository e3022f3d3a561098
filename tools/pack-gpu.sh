#!/usr/bin/env bash
# Packs the program, the tests and their libraries for a GPU host that has CUDA and nothing else.
# Usage: tools/pack-gpu.sh [BUILD_FOLDER]      writes BUILD_FOLDER/coverseek-gpu.tar.xz
set -euo pipefail

tools=$(dirname "$(readlink -f "$0")")
build=${1:-$(dirname "$tools")/build}
archive=$build/coverseek-gpu.tar.xz
files=(coverseek coverseek-reader coverseek-tests libcoverseek_algebra.so libcoverseek_cuda.so)
most_bytes=$((64 << 20))
# The host's own: glibc, the C++ runtime and CUDA.
host_libraries='^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|stdc[+][+]|gcc_s))[.]so'
host_libraries+='|^lib(cuda|cudart|cublas|cublasLt|cufft|cusolver|cusparse|nvJitLink)[.]so'

fail() {
  echo "pack-gpu: $*" >&2
  exit 1
}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
folder=$stage/coverseek-gpu
mkdir -p "$folder/lib"

for file in "${files[@]}"; do
  [[ -f $build/$file ]] ||
    fail "$build/$file is missing: run tools/test.sh on a machine with the CUDA toolkit"
  cp "$build/$file" "$folder/"
done
cp "$tools/check-gpu.sh" "$folder/"

needed=$(ldd "${files[@]/#/$folder/}" | awk '$2 == "=>" { print $1, $3 }' | sort -u)
while read -r name path; do
  [[ $name =~ $host_libraries ]] && continue
  [[ -f $path ]] || fail "$name is not installed"
  cp -L "$path" "$folder/lib/$name"
done <<<"$needed"

tar -C "$stage" --owner=0 --group=0 -cf - coverseek-gpu | xz -3 -T0 >"$stage/archive"
bytes=$(stat -c %s "$stage/archive")
((bytes < most_bytes)) || fail "the archive would take $((bytes >> 20)) MiB, and the limit is 64"
mv "$stage/archive" "$archive"
echo "Wrote $archive ($((bytes >> 20)) MiB). On the GPU host, run:"
echo "  tar xf coverseek-gpu.tar.xz && coverseek-gpu/check-gpu.sh"
