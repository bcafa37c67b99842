# The operator in operator/main.go, at controller-runtime's default timings: 15 s, 10 s and 2 s.
#   examples/programs/operator/install.sh
#   fencepost run --backend kubernetes --program examples/programs/operator.yaml --set release=v0.17.3
start: exec "operator/target/${RELEASE:-v0.17.3}/operator" --lease "$KEY"
ttl-ms: 15000
won: successfully acquired lease
lost: leader election lost
work: sweeping|reconciling
