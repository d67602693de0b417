# shellcheck shell=bash

# SeaweedFS, with the login test:secret.
start_s3() {
  local prefix part port ports=()
  prefix=$(conda_environment seaweedfs seaweedfs=4)
  for part in master volume filer s3; do
    port=$(free_port)
    ports+=("-$part.port=$port" "-$part.port.grpc=$(free_port)")
  done
  mkdir -p data
  cat >logins.json <<'JSON'
{"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "secret"}],
                 "actions": ["Admin", "Read", "List", "Write"]}]}
JSON
  "$prefix/bin/weed" server -dir=data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=logins.json \
    -s3.port.iceberg=0 -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=200 \
    -master.raftHashicorp "${ports[@]}" >log 2>&1 </dev/null &
  echo $! >pid
  wait_until curl -fs "http://127.0.0.1:$port/healthz"
  announce LOCKSTEP_TEST_S3 "http://127.0.0.1:$port"
}
