# Two replicas on PostgreSQL, for a TLS proxy on this machine to balance. See docs/deployment.md.
name: vitrine

x-replica: &replica
  build: .
  restart: unless-stopped
  # Calls in flight get a minute to finish.
  stop_grace_period: 70s
  mem_limit: 4g
  cap_drop: [ALL]
  depends_on:
    postgres: { condition: service_healthy }
  environment:
    VITRINE_DATABASE_URL: postgres://vitrine@postgres/vitrine
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    VITRINE_SECRET_KEY: ${VITRINE_SECRET_KEY:?give the master key, 32 bytes as base64}
    VITRINE_PUBLIC_URL: ${VITRINE_PUBLIC_URL:?give the https URL of your proxy}
    VITRINE_REQUIRE_KEY: ${VITRINE_REQUIRE_KEY:-1}
    VITRINE_NO_SANDBOX: ${VITRINE_NO_SANDBOX:-0}
    # A proxy on this machine arrives from the network's gateway.
    VITRINE_TRUST_PROXY: 172.30.10.1

services:
  vitrine-1:
    <<: *replica
    ports: ["127.0.0.1:3011:3010"]

  vitrine-2:
    <<: *replica
    ports: ["127.0.0.1:3012:3010"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: vitrine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vitrine]
      interval: 5s
      retries: 12

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.10.0/24, gateway: 172.30.10.1 }]

volumes:
  postgres:
