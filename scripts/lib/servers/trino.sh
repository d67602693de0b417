# shellcheck shell=bash

# start_trino_node PORT COORDINATOR_PORT: one process, with the catalogs memory and tpch. More can
# be made with CREATE CATALOG.
start_trino_node() {
  install_packages curl
  local port=$1 coordinator_port=$2 prefix plugin is_coordinator=false
  [[ $port != "$coordinator_port" ]] || is_coordinator=true
  prefix=$(conda_environment trino trino-server=434)
  mkdir -p plugin etc/catalog
  for plugin in memory tpch hive postgresql mysql password-authenticators; do
    ln -sfn "$prefix/opt/trino-server/plugin/$plugin" "plugin/$plugin"
  done
  printf 'connector.name=memory\nmemory.max-data-per-node=256MB\n' >etc/catalog/memory.properties
  echo connector.name=tpch >etc/catalog/tpch.properties
  cat >>config.properties <<PROPERTIES
coordinator=$is_coordinator
http-server.http.port=$port
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:$coordinator_port
node.environment=test
node.id=node$port
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
plugin.dir=$PWD/plugin
catalog.management=dynamic
query.client.timeout=${LOCKSTEP_TRINO_CLIENT_TIMEOUT:-5m}
internal-communication.shared-secret=test
tracing.enabled=false
PROPERTIES
  # The quick compiler alone halves the start, and suits the tests' small queries.
  setsid "$prefix/bin/java" -Xmx1G -XX:+UseSerialGC -Dfile.encoding=UTF-8 \
    -XX:TieredStopAtLevel="${LOCKSTEP_TRINO_COMPILER_LEVEL:-1}" -Djdk.attach.allowAttachSelf=true \
    -Dconfig=config.properties -cp "$prefix/opt/trino-server/lib/*" io.trino.server.TrinoServer \
    >log 2>&1 </dev/null &
  echo $! >pid
  wait_until grep -q 'SERVER STARTED' log
}

# trino_sql PORT SQL: prints the pages of the answer, and fails if the statement does.
trino_sql() {
  local page curl=(curl --silent --fail --noproxy '*' --header 'X-Trino-User: lockstep')
  page=$("${curl[@]}" --data-binary "$2" "http://127.0.0.1:$1/v1/statement") || return 1
  while echo "$page" && [[ $page =~ \"nextUri\":\"([^\"]+)\" ]]; do
    page=$("${curl[@]}" "${BASH_REMATCH[1]}") || return 1
  done
  [[ $page != *'"error":'* ]]
}

# secure_trino PORT: also serves HTTPS there, to the user alice with the password "secret" or a
# token signed with the key in ./token.key.
secure_trino() {
  install_packages openssl
  local hash
  mkdir -p etc
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
    -keyout key.pem -out certificate.pem 2>log
  cat key.pem certificate.pem >server.pem
  hash=$(openssl kdf -keylen 64 -kdfopt digest:SHA1 -kdfopt pass:secret -kdfopt hexsalt:00ff \
    -kdfopt iter:1000 PBKDF2 | tr -d ':\n')
  echo "alice:1000:00ff:${hash,,}" >passwords
  printf 'password-authenticator.name=file\nfile.password-file=passwords\n' \
    >etc/password-authenticator.properties
  openssl rand 32 | base64 >token.key
  cat >config.properties <<PROPERTIES
http-server.https.enabled=true
http-server.https.port=$1
http-server.https.keystore.path=server.pem
http-server.authentication.type=password,jwt
http-server.authentication.jwt.key-file=token.key
http-server.authentication.allow-insecure-over-http=true
PROPERTIES
}

base64url() {
  basenc --base64url --wrap=0 | tr -d =
}

trino_token() {
  local claims key
  claims=$(printf '{"alg":"HS256"}' | base64url).$(printf '{"sub":"alice"}' | base64url)
  key=$(base64 --decode token.key | basenc --base16 --wrap=0)
  echo "$claims.$(printf %s "$claims" |
    openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | base64url)"
}

start_trino() {
  local port secure_port
  port=$(free_port)
  until secure_port=$(free_port) && ((secure_port != port)); do :; done
  secure_trino "$secure_port"
  start_trino_node "$port" "$port"
  # It answers some seconds before it has a node to run on.
  wait_until trino_sql "$port" 'CREATE TABLE IF NOT EXISTS memory.default.lockstep_up AS SELECT 1 a'
  announce LOCKSTEP_TEST_TRINO "trino://lockstep@127.0.0.1:$port/memory"
  announce LOCKSTEP_TEST_TRINO_TLS "127.0.0.1:$secure_port/memory?sslrootcert=$PWD/certificate.pem"
  announce LOCKSTEP_TEST_TRINO_TOKEN "$(trino_token)"
}

# A second process for the server above, which only the benchmark asks for.
start_trino_worker() {
  local coordinator
  coordinator=$(sed -n 's/^http-server.http.port=//p' ../trino/config.properties)
  start_trino_node "$(free_port)" "$coordinator"
  wait_until trino_sql "$coordinator" "SELECT IF(count(*) < 2, fail('alone')) FROM system.runtime.nodes"
}
