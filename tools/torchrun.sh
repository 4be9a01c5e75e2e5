#!/usr/bin/env bash
# torchrun.sh PROCESSES SCRIPT [arguments]: start a script of this folder once for each GPU, or on the CPU through gloo.
# On several machines, run it on each with NNODES, NODE_RANK and MASTER_ADDR set.
exec "${PYTHON:-python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node_rank="${NODE_RANK:-0}" \
    --master_addr="${MASTER_ADDR:-127.0.0.1}" --master_port="${PORT:-29500}" \
    --nproc_per_node="$1" "$(dirname "$0")/$2" --launcher pytorch "${@:3}"
