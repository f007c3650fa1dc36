# AGENTCOL_SECRET=$(openssl rand -base64 32) docker compose -f deploy/compose.yaml up --build
# Keep the secret: the collector's volume opens only with it.
services:
  agentcol:
    build: ..
    command: ["--config", "/etc/agentcol/compose.yaml"]
    environment:
      AGENTCOL_SECRET: ${AGENTCOL_SECRET:?make one with openssl rand -base64 32}
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]
    volumes:
      - ./compose-collector.yaml:/etc/agentcol/compose.yaml:ro
      - agentcol:/data
    depends_on:
      kafka:
        condition: service_healthy
      redis:
        condition: service_started

  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_NUM_PARTITIONS: 6
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: ["CMD", "/opt/kafka/bin/kafka-topics.sh", "--bootstrap-server", "localhost:9092", "--list"]
      interval: 10s
      retries: 12

  redis:
    image: redis:8

  phoenix:
    image: arizephoenix/phoenix:latest
    environment:
      PHOENIX_WORKING_DIR: /data
      PHOENIX_TELEMETRY_ENABLED: "false"
    ports: ["127.0.0.1:6006:6006"]
    volumes: ["phoenix:/data"]

volumes:
  agentcol:
  kafka:
  phoenix:
