# shellcheck shell=bash

# The ClickHouse test server listens only in plain text. This ends TLS in front of it, as a load
# balancer does, and asks clients for a certificate too.
start_tls_proxy() {
  install_packages openssl socat
  local port plain_port
  plain_port=$(grep -oP '<http_port>\K\d+' ../clickhouse/config.xml)
  port=$(free_port)
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
    -keyout key.pem -out certificate.pem 2>log
  setsid socat -d -d \
    "OPENSSL-LISTEN:$port,bind=127.0.0.1,fork,cert=certificate.pem,key=key.pem,cafile=certificate.pem" \
    "TCP:127.0.0.1:$plain_port" >log 2>&1 </dev/null &
  echo $! >pid
  wait_until grep -q 'listening on' log
  announce LOCKSTEP_TEST_TLS_PROXY "127.0.0.1:$port"
  announce LOCKSTEP_TEST_TLS_PROXY_FILES "$PWD"
}
