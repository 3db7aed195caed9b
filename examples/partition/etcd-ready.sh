#!/usr/bin/env bash
# Makes member a the leader, so that a plan's node has the same role in every run.
set -eu

IFS=', ' read -r _ id _ _ leads _ < <(etcdctl --endpoints "127.0.0.1:$A_CLIENT" endpoint status | sed 's/ [kM]\?B,/,/')
if [ "$leads" != true ]; then
  etcdctl --endpoints "127.0.0.1:$B_CLIENT,127.0.0.1:$C_CLIENT" move-leader "$id"
fi
for port in "$A_CLIENT" "$B_CLIENT" "$C_CLIENT"; do
  etcdctl --endpoints "127.0.0.1:$port" get key
done
