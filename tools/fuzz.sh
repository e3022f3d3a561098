#!/usr/bin/env bash
# Fuzzes the readers that are our own code, with libFuzzer under ASan and UBSan.
# Usage: tools/fuzz.sh [SECONDS_EACH [list|midi|npy|model]...]      findings go to build/fuzz/
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(list midi npy model)

install_packages clang-19 libclang-rt-19-dev
coverseek=${COVERSEEK:-$root/tools/run.sh}
mkdir -p "$root"/build/fuzz/{list,midi,npy,model}
cd "$root/build/fuzz"

# A small valid input of each form to start from.
"$coverseek" synth catalog --tracks 12 --cliques-out list/csv
printf '# note\r\n%%1, title\r\na<SEP>b<SEP>1\r\nb\r\nc\r\n' >list/lines
printf '\xef\xbb\xbftitle\n"Track ID";work_id\n"a""b";=1\n' >list/spreadsheet
printf 'Yesterday,a\nyesterday,"#9 Dream"\n' >list/bare
echo '{"W_1": {"P_1": {"title": "x"}, "P_2": {}}}' >list/json
{ # a tempo, 6/8 time, a title, and four notes in running status
  printf 'MThd\0\0\0\6\0\1\0\1\0\2MTrk\0\0\0\x3a\0\xff\x51\3\7\0\0\0\xff\x58\4\6\3\0\0'
  printf '\0\xff\1\3@Ta\0\xc0\1\0\xb0\7d\0\x90<d\2<\0\0>d\2>\0\0@d\2@\0\0Ad\2A\0\0\xff\x2f\0'
} >midi/song
"$coverseek" embed catalog --model ftm,window=2 -o npy/vectors.npy
"$coverseek" train catalog --cliques list/csv -o model/klda \
  --method klda,window=2,atoms=3,components=2,knee=0,chain=kmeans:3+compress+pca:2+lda:1+hubs,copies=1

for target in "${targets[@]}"; do
  case $target in
  list) sources=(base/json_groups input/list_{columns,entries}) ;;
  midi) sources=(chroma/beats input/midi{,_file,_stems}) ;;
  npy) sources=(chroma/beats) ;;
  model) sources=(backend/{plan,spectrum} model/{make_plan,model_file,recipe}) ;;
  esac
  sources+=(base/{csv,file,file_writing,npy,output_file,own_output,paths,safetensors,text})
  sources=("${sources[@]/#/$root/src/}" "$root/tests/fuzz/$target")
  clang++-19 -std=c++20 -O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined \
    -fno-sanitize-recover=all -I"$root/include" -I"$root/src" "${sources[@]/%/.cpp}" \
    -lfmt -lutf8proc -lxxhash -o "$target-fuzzer"
  "./$target-fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=5 "$target"
done
