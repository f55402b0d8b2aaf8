apiVersion: v1
kind: Service
metadata:
  name: heatlog-ingest
spec:
  selector: { app.kubernetes.io/component: ingest }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: heatlog-query
spec:
  selector: { app.kubernetes.io/component: query }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# The controller must let bodies of 12 MiB through, for snapshots.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: heatlog
spec:
  tls:
    - { hosts: [heatlog.example], secretName: heatlog-tls }
  rules:
    - host: heatlog.example
      http:
        paths:
          # Ingest also serves the tracker, so that visits are counted while MongoDB is down.
          - path: /b
            pathType: Exact
            backend: { service: { name: heatlog-ingest, port: { name: http } } }
          - path: /hl.js
            pathType: Exact
            backend: { service: { name: heatlog-ingest, port: { name: http } } }
          - path: /
            pathType: Prefix
            backend: { service: { name: heatlog-query, port: { name: http } } }
---
# Anyone may reach HTTP. Only heatlog's own pods reach the port on which a processor answers for its deltas.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: heatlog
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: heatlog }
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: heatlog }
