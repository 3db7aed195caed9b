#!/usr/bin/env bash
# Counts once, and tries again if the replica does not confirm it. With no confirmation at all, it stops cleanly.
set -eu
source redis.sh

for _ in 1 2; do
  ask "$primary" 'INCR counter' "WAIT 1 $patience"
  if [ "$reply" = 1 ]; then
    ask "$replica" 'GET counter'
    [ "$reply" = 1 ] || { echo "one increment counted $reply times" && exit 1; }
    break
  fi
done
