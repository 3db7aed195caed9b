#!/usr/bin/env bash
# One confirmed write, one unconfirmed write, and a failover. If the first is not confirmed, it stops cleanly.
set -eu
source redis.sh

ask "$primary" 'SET key 1' "WAIT 1 $patience"
[ "$reply" = 1 ] || exit 0

ask "$primary" 'SET key 2'
for ((waited = 0; waited < patience; waited += 10)); do # the replica may catch up first
  ask "$replica" 'GET key'
  [ "$reply" = 2 ] && break
  sleep 0.01
done
ask "$replica" 'REPLICAOF NO ONE'
ask "$replica" 'GET key'
[ "$reply" = 2 ] || { echo "the acknowledged write is lost: the new primary has $reply, not 2" && exit 1; }
