# A client repeats an INCR that the replica has not confirmed, and so counts twice once the link heals.
ports: [PRIMARY, REPLICA, LINK]
env:
  OPTIONS: --bind 127.0.0.1 --dir $FLAKEODDS_DIR --repl-diskless-sync no --hz 100
nodes:
  primary:
    env: {PORT: $PRIMARY}
    command: redis-server --port $PORT --dbfilename primary.rdb $OPTIONS
  replica:
    env: {PORT: $REPLICA}
    command: redis-server --port $PORT --dbfilename replica.rdb $OPTIONS --replicaof 127.0.0.1 $LINK
links:
  - {from: replica, to: primary, listen: $LINK, target: $PRIMARY}
variables:
  - tcp: $PORT
    send: "INFO\r\nPING\r\n"
    until: '^\+PONG'
    pattern: '^(\w+):(\S+)'
ready: redis-cli -p $REPLICA info replication | grep -q master_link_status:up
workload: bash redis-incr.sh
