#!/bin/sh
# Runs a sweep as SHARDS jobs of GNU parallel, and prints the same table as one skid sweep would.
#
#   sweep_parallel.sh 16 models/skidding_double_spear.skid --vary eps=0.001:1:1000:log --until 10
#
# To use other machines, which need skid and the model at the same path:
#
#   PARALLEL='--sshloginfile hosts.txt --workdir .' sweep_parallel.sh 16 ...
set -eu

shards=${1:?usage: sweep_parallel.sh SHARDS MODEL OPTIONS...}
shift
seq "$shards" |
    parallel --keep-order --halt soon,fail=1 --quote skid sweep "$@" --jobs 1 --shard "{}/$shards"
