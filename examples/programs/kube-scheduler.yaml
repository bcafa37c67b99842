# kube-scheduler at its default timings: a lease of 15 s, a renew deadline of 10 s, and a retry every 2 s.
#   conda install -c conda-forge kubernetes-server
#   fencepost run --backend kubernetes --program examples/programs/kube-scheduler.yaml
start: exec kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect-resource-name "$KEY" --secure-port 0
ttl-ms: 15000
won: '[Ss]uccessfully acquired lease'
lost: Leaderelection lost
