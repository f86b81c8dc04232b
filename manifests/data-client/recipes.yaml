# The recipes of `dataClients`. $HOST and $PORT are the workload's Service. With no `image`, a recipe runs in the
# workload's own, with its variables. busybox's timeout ends only the shell, so a command that can hang replaces that.
postgresql:
  port: 5432
  # The workload's own PGHOST may name another server, such as the one that it replicates.
  prelude: |
    unset PGHOSTADDR PGSERVICE
    export PGHOST="$HOST" PGPORT="$PORT" PGCONNECT_TIMEOUT=3
    export PGUSER="${PGUSER:-${POSTGRES_USER:-postgres}}" PGPASSWORD="${PGPASSWORD:-$POSTGRES_PASSWORD}"
    export PGDATABASE="${PGDATABASE:-${POSTGRES_DB:-${POSTGRES_DATABASE:-$PGUSER}}}"
  write: |
    exec psql -XqAtw -c "SET client_min_messages = error; CREATE TABLE IF NOT EXISTS podlife (id text); INSERT INTO podlife VALUES ('$ID')"
  list: exec psql -XqAtw -c 'SELECT id FROM podlife'

redis:
  port: 6379
  # Without -e, an error such as LOADING would pass for an answer.
  prelude: |
    [ -z "$REDIS_PASSWORD" ] || export REDISCLI_AUTH="${REDISCLI_AUTH:-$REDIS_PASSWORD}"
    redis() { exec "$(command -v redis-cli || echo valkey-cli)" -e -h "$HOST" -p "$PORT" "$@"; }
  write: redis SADD podlife "$ID"
  list: redis SMEMBERS podlife

# etcd's own image has no shell, so this speaks its JSON API. Keys of 18 bytes need no padding in base64, and so can be
# decoded all at once.
etcd:
  port: 2379
  image: podlife-witness
  prelude: |
    etcd() { wget -q -T 5 -O - --post-data "$2" "http://$HOST:$PORT/v3/kv/$1"; }
  write: |
    etcd put "{\"key\": \"$(printf '%-18s' "$ID" | base64)\"}" | grep -q '"revision"'
  list: |
    keys=$(etcd range "{\"key\": \"$(printf podlife- | base64)\", \"range_end\": \"$(printf podlife. | base64)\", \"keys_only\": true}") || exit
    echo "$keys" | grep -o '"key":"[^"]*' | cut -c 8- | base64 -d
