# `npx mocha --grep static` runs the same checks, through the same harness, as `podlife run`.
node-option: ['import=tsx']
require: [./helpers/commands/mocha-grep.ts]
spec: suites/mocha.ts
timeout: 0
slow: 120000
fail-zero: true
exit: true
