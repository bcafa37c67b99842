# Runs the suite in three shards, against a Redis that you run in the cluster. README.md says how to merge them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fencepost-runs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 2Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fencepost-shards
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A shard that fails is not tried again, since a second try might not show its violation. The other shards go on.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 1800
  template:
    spec:
      restartPolicy: Never
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      containers:
        - name: fencepost
          # Your project, with Fencepost installed and an adapter in store.ts.
          image: your-project:latest
          command: [sh, -c]
          # Kubernetes counts from 0 and --shard from 1. With exec, a SIGTERM reaches Fencepost.
          args:
            - >-
              exec node_modules/.bin/fencepost run --adapter ./store.ts --backend redis --endpoint redis:6379
              --seed 1 --shard "$((JOB_COMPLETION_INDEX + 1))/3" --out "/runs/shards/$JOB_COMPLETION_INDEX"
          resources:
            requests: { cpu: '1', memory: 1Gi }
          volumeMounts: [{ name: runs, mountPath: /runs }]
      volumes: [{ name: runs, persistentVolumeClaim: { claimName: fencepost-runs } }]
