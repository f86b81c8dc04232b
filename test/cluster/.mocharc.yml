# The tests that need a cluster: npm run test:cluster
node-option: ['import=tsx']
require: [./test/support/count.ts, ./test/support/test-cluster.ts]
spec: ['test/cluster/**/*.test.ts']
timeout: 300000
reporter: spec
