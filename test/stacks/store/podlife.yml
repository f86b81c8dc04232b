dataClients:
  - workload: StatefulSet/ledger
    image: podlife-witness
    write: exec wget -q -O /dev/null --post-data "$ID" http://$HOST:$PORT/ids
    list: exec wget -q -O - http://$HOST:$PORT/ids
  - workload: StatefulSet/basket
    image: podlife-witness
    write: exec wget -q -O /dev/null --post-data "$ID" http://$HOST:$PORT/ids
    list: exec wget -q -O - http://$HOST:$PORT/ids
