# docker compose -f docker/compose.yaml up
# Then open the address that it prints, which carries the token.
name: prefbook

services:
  lab:
    image: prefbook
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: lab
    init: true
    ports:
      - "127.0.0.1:8888:8888"
    environment:
      JUPYTER_TOKEN: ${JUPYTER_TOKEN:-} # empty: a random one at each start
    volumes:
      - home:/home/jovyan
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  home:
