# sonobuoy run --plugin sonobuoy.yaml --wait. Name your registry's copy of the image.
sonobuoy-config:
  driver: Job
  plugin-name: podlife
  description: How pods stop, how their network and volumes are torn down, and how namespaces go away.
  result-format: junit
  result-files: [junit.xml]
config-map:
  podlife.yaml: |
    # Any settings of docs/configuration.md, such as witnessImage.
spec:
  name: plugin
  image: localhost/podlife:0.1
  args: [run, --in-cluster, --config, /tmp/sonobuoy/config/podlife.yaml, --sonobuoy, $(SONOBUOY_RESULTS_DIR)]
  workingDir: /tmp
  volumeMounts: [{ name: results, mountPath: /tmp/sonobuoy/results }]
