# nginx in front of two replicas, on http://127.0.0.1:8080. The keys go in docker/.env; see docs/deploy.md.
name: footgauge

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  ulimits:
    core: 0

x-replica: &replica
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
  env_file: .env
  cpus: 2
  # Equal limits mean no swap, which would put scans on a disk.
  mem_limit: 3g
  memswap_limit: 3g
  stop_grace_period: 2m

services:
  replica-1: *replica
  replica-2: *replica
  nginx:
    <<: *confined
    image: docker.io/library/nginx:1.28-alpine
    user: "101:101"
    entrypoint: [nginx, -e, stderr, -c, /etc/footgauge/nginx.conf, -g, "daemon off;"]
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./nginx/nginx.conf:/etc/footgauge/nginx.conf:ro
    tmpfs: ["/tmp:mode=1777"]
    mem_limit: 2g
    memswap_limit: 2g
    depends_on:
      replica-1: {condition: service_healthy}
      replica-2: {condition: service_healthy}
