# docs/service.md explains this chart.
image:
  # Build it from the Dockerfile, and push it to a registry of yours.
  repository: lakeward
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

instances: 2
# The Kafka group through which they share the tables. It is lakeward-<namespace>-<release> if empty.
group: ""

# The files of the configuration by their names: common.properties, and <db>_<table>_config.properties for each table.
# An edit reaches the running instances, and restarts no pod.
config: {}
# The name of a ConfigMap of your own with those files, in place of config.
existingConfigMap: ""

# The keys of these Secrets become environment variables, which the files take as ${env:NAME}.
secrets: []
env: []

# The heap's share of the memory limit, in percent.
heapPercent: 65
javaOptions: ""
jsonLog: true
port: 8080

resources:
  requests:
    cpu: "2"
    memory: 6Gi
  limits:
    memory: 6Gi
# The limit of /tmp, where Spark spills.
scratchSize: 20Gi

# Any user but root will do. Where the cluster chooses one, as OpenShift does, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault

serviceAccountName: ""
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
volumes: []
volumeMounts: []
