# The tests that need no cluster. To run one file: npx mocha --no-config --import=tsx FILE
node-option: ['import=tsx']
require: [./test/support/count.ts]
spec: ['test/unit/**/*.test.ts']
timeout: 60000
reporter: dot
