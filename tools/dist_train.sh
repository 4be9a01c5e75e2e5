#!/usr/bin/env bash
# dist_train.sh CONFIG PROCESSES [flags of train.py]
exec bash "$(dirname "$0")/torchrun.sh" "${2:?Usage: $0 CONFIG PROCESSES [flags]}" train.py "$1" "${@:3}"
