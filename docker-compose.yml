# Elasticsearch and the service. Put the two secrets in a file named .env: see docs/deployment.md.
name: tingchao

services:
  elasticsearch:
    image: elasticsearch:${ELASTICSEARCH_VERSION:-9.5.3}
    environment:
      discovery.type: single-node
      # The defaults are percentages, which leave a new index without shards when 50 GB of a
      # 500 GB disk are still free. Sizes and percentages cannot be mixed.
      cluster.routing.allocation.disk.watermark.low: 1gb
      cluster.routing.allocation.disk.watermark.high: 500mb
      cluster.routing.allocation.disk.watermark.flood_stage: 250mb
      xpack.security.enabled: "true"
      # No port is published, so this traffic stays on the network of these two containers.
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${TINGCHAO_ES_PASSWORD:?Choose a password for Elasticsearch}
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-2g} -Xmx${ELASTICSEARCH_HEAP:-2g}
    volumes:
      - data:/usr/share/elasticsearch/data
    healthcheck:
      test: >-
        curl --silent --fail --user "elastic:$$ELASTIC_PASSWORD"
        "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 3m
    restart: unless-stopped

  tingchao:
    build: .
    env_file:
      - path: .env
        required: false
    environment:
      TINGCHAO_ES_URL: http://elasticsearch:9200
      TINGCHAO_ES_PASSWORD: ${TINGCHAO_ES_PASSWORD:?Choose a password for Elasticsearch}
      TINGCHAO_API_TOKEN: ${TINGCHAO_API_TOKEN:?Choose the token that guards the service}
      TINGCHAO_READ_TOKEN: ${TINGCHAO_READ_TOKEN:-}
      TINGCHAO_ALLOWED_HOSTS: ${TINGCHAO_ALLOWED_HOSTS:-}
      # Left to itself, the service would link to the container's own host name.
      TINGCHAO_PUBLIC_URL: ${TINGCHAO_PUBLIC_URL:-http://${TINGCHAO_PUBLISH:-127.0.0.1:8000}}
    ports:
      - ${TINGCHAO_PUBLISH:-127.0.0.1:8000}:8000
    depends_on:
      elasticsearch:
        condition: service_healthy
    init: true
    restart: unless-stopped

volumes:
  data:
