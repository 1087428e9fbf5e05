# Adds HTTPS on port 443 of every address. docker/tls/ holds fullchain.pem and privkey.pem, readable by user 101.
services:
  nginx:
    ports: ["443:8443"]
    volumes:
      - ./nginx/tls.conf:/etc/footgauge/tls.conf:ro
      - ./tls:/etc/footgauge/tls:ro
