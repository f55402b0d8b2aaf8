# heatlog's roles on one Kafka broker and one MongoDB, which only these containers can reach.
#   (umask 077; echo "MONGO_PASSWORD=$(openssl rand -hex 24)" > deploy/compose/.env)
#   docker compose --file deploy/compose/cluster.yaml up --detach
name: heatlog-cluster

x-heatlog: &heatlog
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment:
    HEATLOG_KAFKA: kafka:9092
    HEATLOG_MONGO: mongodb://heatlog:${MONGO_PASSWORD:?put a password of letters and digits in .env}@mongo/heatlog?authSource=admin
  depends_on:
    kafka: { condition: service_healthy }
    mongo: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  heatlog:
    <<: *heatlog
    command: [serve, --roles, "ingest,query"]
    networks: [default, storage]
    ports:
      # Only this machine, where a reverse proxy adds TLS.
      - 127.0.0.1:8080:8080

  # A processor advertises its first address, so it has only the one network that the others share with it.
  processor:
    <<: *heatlog
    command: [serve, --roles, processor]
    networks: [storage]
    deploy:
      replicas: 2

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # With no replica, only an fsync makes an acknowledged beacon outlast a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes:
      - kafka:/var/lib/kafka/data
    networks: [storage]
    restart: unless-stopped
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/9092"]
      interval: 5s
      start_period: 1m

  mongo:
    image: mongo:8.0
    environment:
      MONGO_INITDB_ROOT_USERNAME: heatlog
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?put a password of letters and digits in .env}
    volumes:
      - mongo:/data/db
    networks: [storage]
    restart: unless-stopped
    stop_grace_period: 1m
    healthcheck:
      # By name, since the server that creates the user on the first start listens on loopback only.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/mongo/27017"]
      interval: 5s
      start_period: 1m

networks:
  storage:
    internal: true

volumes:
  kafka:
  mongo:
