apiVersion: v2
name: pqsign
description: A signing daemon for ML-DSA, alone on SQLite or as replicas on PostgreSQL
version: 0.1.0
appVersion: 0.1.0
# For the sleep before a pod stops, which an image with no shell cannot do by itself.
kubeVersion: ">=1.30.0-0"
