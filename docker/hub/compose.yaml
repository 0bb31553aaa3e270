# docker compose -f docker/hub/compose.yaml up
# It needs roster.txt beside this file: see docs/reference/hub.md.
name: prefbook-hub

services:
  hub:
    image: prefbook-hub
    pull_policy: build
    build:
      context: ../..
      dockerfile: docker/Dockerfile
      target: hub
    init: true
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000" # for an HTTPS proxy on this machine
    volumes:
      - type: bind
        source: ./roster.txt
        target: /srv/hub/roster.txt
        read_only: true
        bind:
          create_host_path: false
      - homes:/home
      - state:/srv/hub/state

volumes:
  homes:
  state:
