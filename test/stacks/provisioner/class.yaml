apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: delayed
  annotations:
    storageclass.kubernetes.io/is-default-class: 'true'
provisioner: podlife.test/node-path
volumeBindingMode: WaitForFirstConsumer
