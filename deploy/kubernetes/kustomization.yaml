# heatlog's three roles, on a Kafka and a MongoDB that you run. Name your image and brokers here, and your host in
# network.yaml. The Secret `heatlog` holds HEATLOG_MONGO, and HEATLOG_KAFKA_SETTING if Kafka needs a password.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

images:
  - name: heatlog
    newName: registry.example/heatlog
    newTag: 0.1.0

configMapGenerator:
  - name: heatlog
    literals:
      - HEATLOG_KAFKA=kafka:9092
      - HEATLOG_PARTITIONS=12

labels:
  - pairs:
      app.kubernetes.io/name: heatlog
    includeSelectors: true

resources:
  - roles.yaml
  - network.yaml

patches:
  - path: pod.yaml
    target:
      kind: Deployment
