# cri SOCKET API METHOD, a gRPC message on stdin. Prints the answer as base64, and its headers and trailers on stderr.
set -o pipefail
curl --silent --show-error --max-time 45 --http2-prior-knowledge --unix-socket "$1" --noproxy '*' \
  --header 'content-type: application/grpc' --header 'te: trailers' --data-binary @- --dump-header /dev/stderr \
  "http://localhost/runtime.$2.RuntimeService/$3" | base64
