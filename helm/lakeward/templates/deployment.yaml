apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "lakeward.name" . }}
  labels:
    {{- include "lakeward.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.instances }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "lakeward.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "lakeward.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: {{ .Values.port | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ . | quote }}
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: lakeward
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --continuous
            - --props=/etc/lakeward/common.properties
            - {{ printf "--hoodie-conf=ingest.instances.group=%s" (.Values.group | default (printf "lakeward-%s-%s" .Release.Namespace .Release.Name)) | quote }}
            - --hoodie-conf=ingest.http.host=0.0.0.0
            - --hoodie-conf=ingest.http.port={{ .Values.port }}
            {{- if .Values.jsonLog }}
            - --json-log
            {{- end }}
          env:
            - name: LAKEWARD_JAVA_OPTS
              value: {{ printf "-XX:MaxRAMPercentage=%v %s" .Values.heapPercent .Values.javaOptions | trim | quote }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.secrets }}
          envFrom:
            {{- range . }}
            - secretRef:
                name: {{ . | quote }}
            {{- end }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.port }}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            # With a subPath, the kubelet would never bring an edit.
            - {name: config, mountPath: /etc/lakeward, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ .Values.existingConfigMap | default (include "lakeward.name" .) | quote }}
        - name: scratch
          emptyDir:
            sizeLimit: {{ .Values.scratchSize }}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
