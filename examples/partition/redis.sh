# shellcheck shell=bash
# One open connection to each node, as a client library would have.
exec {primary}<>"/dev/tcp/127.0.0.1/$PRIMARY" {replica}<>"/dev/tcp/127.0.0.1/$REPLICA"

# ask CONNECTION COMMAND sets reply to a status, a number or a one-line value.
ask() {
  printf '%s\r\n' "$2" >&"$1"
  read -r reply <&"$1"
  if [[ $reply == \$[0-9]* ]]; then read -r reply <&"$1"; fi
  reply=${reply%$'\r'}
  reply=${reply#[:+]}
}
