#!/usr/bin/env bash
# Measures a suite as a Slurm job array, a whole node for each shard, then joins the shards into the history here.
# Exits with the gate's status. Run it in a directory that the nodes share; SBATCH_PARTITION and the like apply.
# Usage: slurm.sh SHARDS CONFIG.yaml [OPTIONS OF bench-host run...]
set -euo pipefail
shopt -s nullglob

shards=${1:?usage: slurm.sh SHARDS CONFIG.yaml [OPTIONS...]}
shift
export BENCH_HOST=${BENCH_HOST:-bench-host}
directory=$(mktemp -d "$PWD/shards.XXXXXX")

# A shard's own status is not the verdict, and one that dies shows as missing.
sbatch --wait --exclusive --job-name=bench-host --array="1-$shards" --output="$directory/%a.log" \
  /dev/stdin "$directory" "$shards" "$@" >&2 <<'JOB' || true
#!/usr/bin/env bash
directory=$1 shards=$2
shift 2
# Each shard has a history of its own on the node's disk: SQLite's locks are not safe on a network file system.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export BENCH_HOST_DB=$scratch/history.sqlite BENCH_BATCH=$SLURM_ARRAY_JOB_ID
"$BENCH_HOST" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards"
"$BENCH_HOST" export --output "$directory/$SLURM_ARRAY_TASK_ID.json"
JOB

echo "The shards' logs are in $directory" >&2
exports=("$directory"/*.json)
((${#exports[@]})) || { echo "No shard finished" >&2; exit 3; }
"$BENCH_HOST" import "${exports[@]}"
