#!/usr/bin/env bash
# Checks and times coverseek on a GPU, within 10 minutes. It runs from the archive that
# tools/pack-gpu.sh makes. A step that fails or runs out of time does not stop the others.
# Usage: check-gpu.sh [LOG_FOLDER]
set -uo pipefail

here=$(dirname "$(readlink -f "$0")")
logs=${1:-$here/logs}
cuda=${CUDA_PATH:-/usr/local/cuda}
libraries=$here/lib:$cuda/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
PATH=$PATH:$cuda/bin
export COVERSEEK_REQUIRE_GPU=1
mkdir -p "$logs" || exit 1

summary=()
failures=0

# step NAME SECONDS COMMAND...
step() {
  local name=$1 limit=$2 start=$SECONDS outcome
  shift 2
  echo "== $name"
  timeout --kill-after=2 "$limit" env LD_LIBRARY_PATH="$libraries" "$@" >"$logs/$name.log" 2>&1
  case $? in
    0) outcome=passed ;;
    124) outcome='OUT OF TIME' ;;
    *) outcome=FAILED ;;
  esac
  tail -n 40 "$logs/$name.log"
  [[ $outcome == passed ]] || failures=$((failures + 1))
  summary+=("$(printf '%-10s %4d s  %s' "$name" $((SECONDS - start)) "$outcome")")
}

tests=("$here/coverseek-tests" --gtest_brief=1)
sanitizer=(compute-sanitizer --error-exitcode 1 --print-limit 20)
# Small jobs that between them launch every kernel. racecheck is slow, and gets only the searches and
# alignments. It crashes if --kernel-name limits it to our kernels. initcheck is left out, as it
# takes what cuBLAS writes for unwritten.
search='*AwkwardSizes/cuda:*MoreOpenRows*/cuda:*CrossStrips*/cuda'
small="$search:*StartUpCheck*/cuda:*EveryPool*/cuda"
small+=':*ChainsOfEveryStep/cuda:*ClassMeansAndScatter/cuda'

step doctor 40 "$here/coverseek" doctor
step tests 150 "${tests[@]}" --gtest_filter='*cuda*'
step memcheck 80 "${sanitizer[@]}" --tool memcheck "${tests[@]}" --gtest_filter="$small"
step racecheck 100 "${sanitizer[@]}" --tool racecheck "${tests[@]}" --gtest_filter="$search"
step synccheck 60 "${sanitizer[@]}" --tool synccheck "${tests[@]}" --gtest_filter="$small"
step bench 150 "$here/coverseek" bench --tracks 10000

echo "== summary (logs are in $logs)"
printf '%s\n' "${summary[@]}"
((failures == 0))
