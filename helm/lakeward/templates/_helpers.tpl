{{- define "lakeward.name" -}}
{{- ternary .Release.Name (printf "%s-lakeward" .Release.Name) (contains "lakeward" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "lakeward.labels" -}}
app.kubernetes.io/name: lakeward
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}
