#!/usr/bin/env bash
# A job with a flake: it takes a lease for half a second and never gives it back,
# so a run that follows closely is refused. It needs bash 5.
now=${EPOCHREALTIME/[.,]/}
if [ -f lease ] && [ $((now - $(<lease))) -lt 500000 ]; then
  rm lease
  echo "the lease is held by another run" >&2
  exit 1
fi
echo "$now" >lease
echo "done"
