# A shop's database, a nightly job that publishes lists and a model, and a server for that model:
#   export POSTGRES_PASSWORD=... PREFBOOK_TOKEN=...
#   docker compose -f docker/shop/compose.yaml up
#   curl -H "Authorization: Bearer $PREFBOOK_TOKEN" 'http://127.0.0.1:8080/recommend?user=C7'
name: prefbook-shop

x-prefbook: &prefbook
  image: prefbook
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - orders:/var/lib/postgresql/data
      - ./synthetic-orders.sql:/docker-entrypoint-initdb.d/orders.sql:ro # leave out for your own orders
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shop] # TCP opens only once the orders are in
      interval: 5s
      retries: 20

  nightly:
    <<: *prefbook
    pull_policy: build
    build:
      context: ../..
      dockerfile: docker/Dockerfile
      target: lab
    depends_on:
      database: {condition: service_healthy}
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - published:/home/jovyan
      - ../../notebooks/08-nightly.ipynb:/job/nightly.ipynb:ro
    # It runs at once, and then at 03:00 UTC. A night that fails leaves the old lists and model, and its report.
    command:
      - sh
      - -c
      - |
        while true; do
          prefbook run /job/nightly.ipynb --html "reports/$$(date -u +%F)" \
            -p address=postgres://shop@database/shop -p modelFile=/home/jovyan/shop.prefbook
          sleep $$((86400 - ($$(date +%s) - 10800) % 86400))
        done
    healthcheck:
      test: [CMD, test, -f, /home/jovyan/shop.prefbook]
      interval: 5s
      start_period: 2h

  server:
    <<: *prefbook
    pull_policy: never # the nightly service builds it
    depends_on:
      nightly: {condition: service_healthy}
    environment:
      PREFBOOK_TOKEN: ${PREFBOOK_TOKEN:?set PREFBOOK_TOKEN}
    volumes:
      - published:/home/jovyan:ro
    ports:
      - "127.0.0.1:8080:8080"
    command: [prefbook, serve, shop.prefbook, --host, 0.0.0.0]
    stop_grace_period: 30s

volumes:
  orders:
  published:
