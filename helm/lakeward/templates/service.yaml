apiVersion: v1
kind: Service
metadata:
  name: {{ include "lakeward.name" . }}
  labels:
    {{- include "lakeward.labels" . | nindent 4 }}
spec:
  # An instance that cannot reach Kafka is not ready, and its page is then wanted most.
  publishNotReadyAddresses: true
  selector:
    {{- include "lakeward.labels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.port }}
      targetPort: http
