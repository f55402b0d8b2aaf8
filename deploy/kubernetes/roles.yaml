# One Deployment for each role. pod.yaml has the rest of their pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heatlog-ingest
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: ingest }
  template:
    metadata:
      labels: { app.kubernetes.io/component: ingest }
    spec:
      containers:
        - name: heatlog
          args: [serve, --roles, ingest]
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { cpu: "2", memory: 512Mi }
---
# A processor runs a lane for each core of its limit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heatlog-processor
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: processor }
  template:
    metadata:
      labels: { app.kubernetes.io/component: processor }
    spec:
      containers:
        - name: heatlog
          args: [serve, --roles, processor]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { cpu: "2", memory: 1536Mi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heatlog-query
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: query }
  template:
    metadata:
      labels: { app.kubernetes.io/component: query }
    spec:
      containers:
        - name: heatlog
          args: [serve, --roles, query]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { cpu: "2", memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heatlog
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: heatlog }
