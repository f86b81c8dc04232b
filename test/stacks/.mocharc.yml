# podlife on other stacks than its own, as a user runs it: npm run test:stacks
node-option: ['import=tsx']
require: [./test/support/count.ts, ./test/stacks/rig/workshop.ts]
spec: ['test/stacks/*.test.ts']
timeout: 2400000
reporter: spec
