# shellcheck shell=bash
# One open connection to each node, as a client library would have.
exec {primary}<>"/dev/tcp/127.0.0.1/$PRIMARY" {replica}<>"/dev/tcp/127.0.0.1/$REPLICA"

# How long the replica gets, in milliseconds.
patience=${PATIENCE:-300}

# ask CONNECTION COMMAND... sends the commands together, and sets reply to the last one's status, number or value.
ask() {
  local request
  printf -v request '%s\r\n' "${@:2}"
  echo -n "$request" >&"$1"
  for _ in "${@:2}"; do
    read -r reply <&"$1"
    if [[ $reply == \$[0-9]* ]]; then read -r reply <&"$1"; fi
  done
  reply=${reply%$'\r'}
  reply=${reply#[:+]}
}
