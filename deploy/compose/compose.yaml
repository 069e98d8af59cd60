# The six processes and Prometheus on one machine. docs/deploy.md says how to start them.
name: tactful

x-build: &build
  context: ../..
  dockerfile: deploy/Dockerfile

x-hardened: &hardened
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-tactful: &tactful
  <<: *hardened
  platform: linux/amd64
  configs: [{ source: tactful, target: /etc/tactful/tactful.toml }]

x-settings: &settings
  TACTFUL_CONFIG: /etc/tactful/tactful.toml
  TACTFUL_LOG_FORMAT: json

x-server: &server
  <<: *tactful
  restart: unless-stopped
  stop_grace_period: 25s # longer than shutdown_seconds

x-model: &model
  <<: *server
  build: { <<: *build, target: cpu }
  environment:
    <<: *settings
    TACTFUL_API_KEYS__GATEWAY__KEY: &gateway-key ${GATEWAY_KEY:?set it to the key that the gateway gives the services}
  volumes: ["models:/models:ro"]
  networks: [inner]
  depends_on:
    export: { condition: service_completed_successfully }

services:
  export:
    <<: *tactful
    build: { <<: *build, target: export }
    environment: *settings
    volumes: ["models:/models"]

  toxicity: { <<: *model, command: [serve, toxicity] }
  embedding: { <<: *model, command: [serve, embedding] }
  fluency: { <<: *model, command: [serve, fluency] }
  detox: { <<: *model, command: [serve, detox] }
  detector: { <<: *model, command: [serve, detector] }

  gateway:
    <<: *server
    build: { <<: *build, target: gateway }
    environment:
      <<: *settings
      TACTFUL_API_KEYS__USERS__KEY: ${USERS_KEY:?set it to the key that callers will send}
      TACTFUL_CLIENT__API_KEY: *gateway-key
      TACTFUL_TOXICITY__ADDRESS: dns:///toxicity:50052
      TACTFUL_EMBEDDING__ADDRESS: dns:///embedding:50053
      TACTFUL_FLUENCY__ADDRESS: dns:///fluency:50054
      TACTFUL_DETOX__ADDRESS: dns:///detox:50055
      TACTFUL_DETECTOR__ADDRESS: dns:///detector:50056
    networks: [default, inner]
    # Loopback only, because without TLS the key travels in the clear.
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    depends_on:
      toxicity: { condition: service_healthy }

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    entrypoint: [sh, -ec]
    # A PrometheusRule's spec is a rule file, so Kubernetes and compose share the alerts.
    command:
      - |
        sed '1,/^spec:/d' /etc/prometheus/alerts.yaml > /tmp/alerts.yaml
        exec prometheus --config.file=/etc/prometheus/prometheus.yaml --storage.tsdb.path=/prometheus
    configs:
      - { source: prometheus, target: /etc/prometheus/prometheus.yaml }
      - { source: alerts, target: /etc/prometheus/alerts.yaml }
    volumes: ["prometheus:/prometheus"]
    networks: [default, inner]
    ports: ["127.0.0.1:9090:9090"]

configs:
  tactful: { file: ../kubernetes/base/tactful.toml }
  prometheus: { file: prometheus.yaml }
  alerts: { file: ../kubernetes/components/monitoring/alerts.yaml }

networks:
  inner: { internal: true }

volumes:
  models:
  prometheus:
