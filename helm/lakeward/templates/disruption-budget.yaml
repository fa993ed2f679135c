apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "lakeward.name" . }}
  labels:
    {{- include "lakeward.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "lakeward.labels" . | nindent 6 }}
