# The tests that need a cluster: npx mocha --config test/cluster/.mocharc.yml
require: [tsx, test/support/test-cluster.ts]
spec: ['test/cluster/**/*.test.ts']
timeout: 120000
reporter: spec
