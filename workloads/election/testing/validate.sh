#!/bin/bash
# The checks of the election workload that are too long for CI. Run it from the repository's root, after a build.
#   validate.sh flaws [BACKEND] [LOCK...]   each flawed lock must be caught by a default run (on memory)
#   validate.sh sound [SEEDS] [LOCK...]     each sound lock must pass in the simulation (100 seeds)
#   validate.sh busy [RUNS]                 our elector must pass on Redis and etcd while every core is busy (10 runs)
# It prints a line for each lock, and exits with 1 if any came out otherwise.
set -euo pipefail
here=workloads/election/testing
out=$(mktemp -d)
spinners=()
trap 'rm -rf "$out"; [ ${#spinners[@]} = 0 ] || kill "${spinners[@]}"' EXIT
status=0

# Its arguments are a file here, and an expression over the file's exports, which are `locks`.
from_locks() { node -p "const locks = require('jiti')('$PWD')('./$here/$1'); $2"; }

# Its arguments are a label, the kind of violation that each run must have or `pass`, a number of runs, and flags.
expect_runs() {
  local label=$1 expected=$2 runs=$3 seed
  for ((seed = 1; seed <= runs; seed++)); do
    node dist/bin/fencepost.js run --workload election --json --out "$out/runs" --seed $seed "${@:4}" 2>"$out/errors" ||
      [ $? != 2 ] || cat "$out/errors" >&2
    rm -rf "$out/runs"
  done | node -e '
    const [label, expected, runs] = process.argv.slice(1);
    let good = 0;
    for (const line of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
      const { seed, verdict, violations, reasons } = JSON.parse(line);
      const kinds = new Set(violations.map(({ guarantee, anomaly }) => `${guarantee}/${anomaly}`));
      if ([verdict, ...kinds].some((outcome) => outcome.startsWith(expected))) good++;
      else console.log(`${label}, seed ${seed}:`, verdict, ...kinds, ...reasons);
    }
    console.log(`${label}: ${expected} in ${good} of ${runs}`);
    process.exitCode = Number(good < runs);' "$label" "$expected" "$runs" || status=1
}

chosen=${*:3}
case ${1:-} in
  flaws)
    for lock in ${chosen:-$(from_locks flawed-locks.ts 'Object.keys(locks.flawedLocks).join(" ")')}; do
      breaks=$(from_locks flawed-locks.ts "locks.flawedLocks['$lock'].breaks")
      expect_runs "$lock" "$breaks" 1 --backend "${2:-memory}" --adapter $here/locks.ts --set lock="$lock"
    done
    ;;
  sound)
    for lock in ${chosen:-$(from_locks sound-locks.ts 'Object.keys(locks.soundLocks).join(" ")')}; do
      expect_runs "$lock" pass "${2:-100}" --backend memory --adapter $here/locks.ts --set lock="$lock"
    done
    ;;
  busy)
    for ((core = 0; core < $(nproc); core++)); do
      yes >/dev/null &
      spinners+=($!)
    done
    # One Redis, since a failover under Sentinel may really lose a lock.
    expect_runs redis pass "${2:-10}" --backend redis --nodes 1
    expect_runs etcd pass "${2:-10}" --backend etcd
    ;;
  *)
    sed -n 's/^#   /usage: /p' "$0" >&2
    exit 2
    ;;
esac
exit $status
