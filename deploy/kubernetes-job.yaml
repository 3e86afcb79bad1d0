# Four shards against a running app. The image is soakd's, with the project's soakd.toml and soak/ copied to /project.
# Each shard writes its results to the volume; afterwards, run `soakd merge /results/JOB-UID`.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: soakd-
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard with a finding is not retried, and does not stop the other shards.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: soakd
          image: soakd-project
          command: [sh, -ec]
          args:
            - |
              shard=`expr "$JOB_COMPLETION_INDEX" + 1`
              mkdir -p "/results/$JOB_UID"
              cp -r /project "/results/$JOB_UID/$shard"
              cd "/results/$JOB_UID/$shard"
              exec soakd run --ci --for 10m --shard "$shard/4"
          env:
            - name: JOB_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 4Gi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: soakd-results
