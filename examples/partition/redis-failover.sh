#!/usr/bin/env bash
# One confirmed write, one unconfirmed write, and a failover. If the first is not confirmed, it stops cleanly.
set -eu
source redis.sh

ask "$primary" 'SET key 1'
ask "$primary" 'WAIT 1 300'
[ "$reply" = 1 ] || exit 0

ask "$primary" 'SET key 2'
for _ in {1..30}; do # the replica may catch up first
  ask "$replica" 'GET key'
  [ "$reply" = 2 ] && break
  sleep 0.01
done
ask "$replica" 'REPLICAOF NO ONE'
ask "$replica" 'GET key'
[ "$reply" = 2 ] || { echo "the acknowledged write is lost: the new primary has $reply, not 2" && exit 1; }
