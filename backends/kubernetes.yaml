# The Kubernetes API alone, for Leases: on each node, a kube-apiserver and the etcd member that it uses.
name: kubernetes
nodes: [1, 3]
ports: [6443]
announces: false
memory-mb: 600
timing: { ttl-ms: 3000, election-ms: 3000, failover-ms: 20000, timeout-ms: 2000, startup-ms: 120000 }
libfaketime: false

# A client dials https://ENDPOINT, trusts this certificate, and sends the token as a bearer token.
adapter: { ca: { file: tls.crt }, token: { file: token }, namespace: default }

needs:
  - what: the program kube-apiserver
    check: command -v kube-apiserver
    install: { pacman: kube-apiserver, conda: kubernetes-server }
  - what: the program etcd
    check: command -v etcd
    install: { apt: etcd-server, dnf: etcd, conda: etcd }
  - what: the programs openssl and curl
    check: command -v openssl && command -v curl
    install: { apt: openssl curl, dnf: openssl curl, apk: openssl curl, pacman: openssl curl, conda: openssl curl }

# Clients reach every node through a proxy on the loopback, so one certificate serves all.
shared-setup: |
  set -e
  openssl req -x509 -newkey rsa:2048 -nodes -days 365 -keyout tls.key -out tls.crt -subj /CN=kube-apiserver \
    -addext subjectAltName=IP:127.0.0.1,DNS:localhost 2>/dev/null
  openssl rand -hex 16 > token
  echo "$(cat token),fencepost,fencepost,system:masters" > tokens.csv

start: |
  id=0 members=
  for host in $NODE_HOSTS; do id=$((id + 1)); members="$members${members:+,}n$id=http://$host:2380"; done
  # etcd 3.4 starts on arm64 only with this variable, and ignores it elsewhere.
  ETCD_UNSUPPORTED_ARCH=arm64 etcd --name="n$NODE_ID" --data-dir=etcd --initial-cluster="$members" \
    --listen-peer-urls="http://$NODE_HOST:2380" --initial-advertise-peer-urls="http://$NODE_HOST:2380" \
    --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 \
    --election-timeout=500 --heartbeat-interval=50 --logger=zap --log-level=warn &
  until curl --silent http://127.0.0.1:2379/health | grep -q true; do kill -0 $! || exit; sleep 0.1; done
  exec kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address="$NODE_HOST" \
    --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv --authorization-mode=AlwaysAllow \
    --service-account-key-file=tls.key --service-account-signing-key-file=tls.key \
    --service-account-issuer=https://kubernetes.default.svc --service-cluster-ip-range=10.96.0.0/24 \
    --endpoint-reconciler-type=none --enable-priority-and-fairness=false

ready: |
  for path in readyz api/v1/namespaces/default; do
    curl --silent --show-error --fail --cacert tls.crt --header "Authorization: Bearer $(cat token)" \
      --output /dev/null "https://127.0.0.1:6443/$path" || exit
  done
leader: curl --silent http://127.0.0.1:2379/metrics | grep '^etcd_server_is_leader 1'
version: kube-apiserver --version | sed 's/ v/ /'
