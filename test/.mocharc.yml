# The tests that need no cluster. A file named on the command line runs beside these: use --no-config to run it alone.
node-option: ['import=tsx']
spec: ['test/unit/**/*.test.ts']
timeout: 60000
reporter: dot
