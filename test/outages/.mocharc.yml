# Whole runs whose cluster is lost, starved or paused: npm run test:outages
node-option: ['import=tsx']
require: [./test/support/count.ts]
spec: ['test/outages/*.test.ts']
timeout: 1200000
reporter: spec
