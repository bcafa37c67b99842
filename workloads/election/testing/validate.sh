#!/bin/bash
# The long checks of the election workload, which are too slow for CI. Run it from the repository's root after a build:
#   workloads/election/testing/validate.sh sound|seeds|flaws|libraries [RUNS]
# It prints how many runs had each verdict and each set of anomalies.
set -eu
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# Makes the runs in batches, so that their histories do not fill the disk.
survey() {
  local runs=$1 seed
  shift
  echo "$*"
  for ((seed = 1; seed <= runs; seed += batch)); do
    node dist/bin/fencepost.js run --workload election --json --out "$out/runs" --seed $seed \
      --runs $((runs - seed + 1 < batch ? runs - seed + 1 : batch)) "$@" 2>"$out/errors" || [ $? != 2 ] || cat "$out/errors" >&2
    rm -rf "$out/runs"
  done | node -e '
    for (const line of require("fs").readFileSync(0, "utf8").split("\n").filter(Boolean)) {
      const { verdict, violations } = JSON.parse(line);
      console.log(verdict, ...[...new Set(violations.map((one) => `${one.guarantee}/${one.anomaly}`))].sort());
    }' | sort | uniq -c
}

batch=1
case ${1:-} in
  sound)
    survey "${2:-30}" --backend redis --nodes 1 --nemesis all
    survey "${2:-30}" --backend etcd --nemesis all
    ;;
  seeds)
    batch=1000
    survey "${2:-5000}" --backend memory
    ;;
  flaws)
    for flaw in never-renews waits-for-refusal counts-from-reply blind-release never-expires never-hears jumps-queue; do
      survey "${2:-1}" --backend redis --adapter workloads/election/testing/flawed-elector.ts --set flaw=$flaw
    done
    ;;
  libraries)
    for fault in client-cut none; do
      survey "${2:-10}" --library redis-semaphore --nemesis $fault
      survey "${2:-10}" --library redlock --nemesis $fault
      survey "${2:-10}" --library etcd3 --nemesis $fault
    done
    ;;
  *)
    echo "usage: $0 sound|seeds|flaws|libraries [RUNS]" >&2
    exit 2
    ;;
esac
