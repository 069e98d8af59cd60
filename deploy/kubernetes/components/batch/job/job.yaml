# Each pod runs the models itself, so the job takes nothing from live calls.
apiVersion: batch/v1
kind: Job
metadata:
  name: tactful-batch
spec:
  suspend: true # until the input is on the volume
  completionMode: Indexed
  completions: 4 # must equal SHARDS
  parallelism: 4
  backoffLimitPerIndex: 3 # a retry resumes from the shard's journal
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      # Bad rows or a bad file: another try would end the same way.
      - action: FailIndex
        onExitCodes: { containerName: tactful, operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tactful
          args:
            - moderate
            - /data/input.csv
            - --shard=$(JOB_COMPLETION_INDEX)/$(SHARDS)
            - --output=/data/part-$(JOB_COMPLETION_INDEX).jsonl
            - --overwrite # a pod may be evicted just after it has finished
          env:
            - { name: SHARDS, value: "4" }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 3Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: tactful-batch }
