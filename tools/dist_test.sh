#!/usr/bin/env bash
# dist_test.sh CONFIG CHECKPOINT PROCESSES [flags of test.py]
exec bash "$(dirname "$0")/torchrun.sh" "${3:?Usage: $0 CONFIG CHECKPOINT PROCESSES [flags]}" test.py "$1" "$2" "${@:4}"
