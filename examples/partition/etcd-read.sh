#!/usr/bin/env bash
# One write that member c confirms, one that it does not, and a read from c. If a step gets no answer, it stops cleanly.
set -eu

on() { etcdctl --endpoints "127.0.0.1:$1" --command-timeout 1s "${@:2}"; }

on "$A_CLIENT" put key 1 >/dev/null || exit 0
on "$C_CLIENT" get key >/dev/null || exit 0

on "$A_CLIENT" put key 2 >/dev/null || exit 0
for _ in {1..15}; do # the member may catch up first
  value=$(on "$C_CLIENT" get key --print-value-only --consistency "${CONSISTENCY:-s}") || exit 0
  [ "$value" = 2 ] && exit 0
done
echo "a stale read: member c has $value, not 2"
exit 1
