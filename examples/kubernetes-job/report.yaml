# Merges the shards' folders into one verdict and one report. Apply it once the shards have ended.
apiVersion: batch/v1
kind: Job
metadata:
  name: fencepost-report
spec:
  backoffLimit: 0
  # Also ends the wait for a pod that never starts.
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      containers:
        - name: fencepost
          image: your-project:latest
          command: [node_modules/.bin/fencepost, report, /runs/shards, --out, /runs/report]
          volumeMounts: [{ name: runs, mountPath: /runs }]
      volumes: [{ name: runs, persistentVolumeClaim: { claimName: fencepost-runs } }]
