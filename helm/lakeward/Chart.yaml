apiVersion: v2
name: lakeward
description: Instances of one Lakeward job, which share its tables and take over from each other
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.23.0-0"
