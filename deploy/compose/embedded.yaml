# One container, with the journal and the store in its volume.
#   docker compose --file deploy/compose/embedded.yaml up --detach
name: heatlog

services:
  heatlog:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    ports:
      # Only this machine, where a reverse proxy adds TLS.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/heatlog
    restart: unless-stopped
    stop_grace_period: 20s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
