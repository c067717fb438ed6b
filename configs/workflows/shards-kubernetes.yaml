# A build in eight shards as an Indexed Job, and the Job that merges them:
#
#   kubectl apply -f shards-kubernetes.yaml
#   kubectl wait --for=condition=complete --timeout=48h job/fixmine-shards
#   kubectl patch job/fixmine-merge --patch '{"spec":{"suspend":false}}'
#
# The image has fixmine, git and your toolchains. The claim is ReadWriteMany, and has repositories.yaml,
# with an `until` that is past, so that all shards see the same changes.
# It has been checked against Kubernetes' schema, and has not been run.
apiVersion: batch/v1
kind: Job
metadata:
  name: fixmine-shards
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A pod that is started again resumes from its shard's verdicts.
  backoffLimitPerIndex: 3
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # The sandbox makes namespaces and mounts its own /proc.
      hostUsers: false
      containers:
        - name: shard
          image: YOUR_IMAGE
          workingDir: /shared
          command:
            - sh
            - -c
            - i=$((JOB_COMPLETION_INDEX + 1)); exec fixmine build --config repositories.yaml --jobs 4 --shard "$i/8" --out "shard-$i"
          env:
            - name: FIXMINE_CACHE
              value: /cache
          securityContext:
            procMount: Unmasked
            seccompProfile:
              type: Unconfined
            appArmorProfile:
              type: Unconfined
          resources:
            requests:
              cpu: "4"
              memory: 16Gi
          volumeMounts:
            - name: shared
              mountPath: /shared
            - name: cache
              mountPath: /cache
      volumes:
        - name: shared
          persistentVolumeClaim:
            claimName: fixmine
        - name: cache
          emptyDir: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fixmine-merge
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      hostUsers: false
      containers:
        - name: merge
          image: YOUR_IMAGE
          workingDir: /shared
          command: [sh, -c, exec fixmine merge bench shard-*]
          volumeMounts:
            - name: shared
              mountPath: /shared
      volumes:
        - name: shared
          persistentVolumeClaim:
            claimName: fixmine
