# An etcd member that is cut off still answers serializable reads, with old data.
# With CONSISTENCY=l in the environment, the read is linearizable.
ports: [A_CLIENT, A_PEER, A_LINK, B_CLIENT, B_PEER, B_LINK, C_CLIENT, C_PEER, C_LINK]
env:
  ETCDCTL_API: 3
  MEMBERS: a=http://127.0.0.1:$A_LINK,b=http://127.0.0.1:$B_LINK,c=http://127.0.0.1:$C_LINK
nodes:
  a:
    env: {CLIENT: $A_CLIENT, PEER: $A_PEER, LINK: $A_LINK}
    command: &member >-
      etcd --name $FLAKEODDS_NODE --data-dir $FLAKEODDS_DIR/$FLAKEODDS_NODE --initial-cluster $MEMBERS
      --listen-client-urls http://127.0.0.1:$CLIENT --advertise-client-urls http://127.0.0.1:$CLIENT
      --listen-peer-urls http://127.0.0.1:$PEER --initial-advertise-peer-urls http://127.0.0.1:$LINK
  b:
    env: {CLIENT: $B_CLIENT, PEER: $B_PEER, LINK: $B_LINK}
    command: *member
  c:
    env: {CLIENT: $C_CLIENT, PEER: $C_PEER, LINK: $C_LINK}
    command: *member
links: # a member has one address for all its peers, so there is no `from`
  - {to: a, listen: $A_LINK, target: $A_PEER}
  - {to: b, listen: $B_LINK, target: $B_PEER}
  - {to: c, listen: $C_LINK, target: $C_PEER}
variables:
  - json: http://127.0.0.1:$CLIENT/v3/maintenance/status
    send: '{}'
ready: bash etcd-ready.sh
workload: bash etcd-read.sh
