# A thin wrapper over `npm run nightly`: see docs/nightly.md.
name: nightly

on:
  schedule:
    - cron: '17 2 * * 1-6'
    - cron: '17 2 * * 0' # With `prove`, whose job names this line.
  workflow_dispatch:
    inputs:
      releases:
        description: Kubernetes releases, with spaces between. Empty for the usual ones.
        type: string
      repeat:
        description: Attempts at each check
        type: number
        default: 3
      prove:
        description: Also inject each fault
        type: boolean
        default: false

permissions:
  contents: read

# Each night adds to the history that the last one saved.
concurrency:
  group: nightly

env:
  RELEASES: ${{ inputs.releases || '1.37.0 1.36.1 1.35.0 1.34.3' }}
  REPEAT: ${{ inputs.repeat || 3 }}
  # The cache carries only what the reports need. Records and evidence stay in each night's artifacts.
  HISTORY_FILES: |
    podlife-history/*/*.exit
    podlife-history/*/*/results.json
    podlife-history/*/*/findings.json

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions: {}
    outputs:
      night: ${{ steps.plan.outputs.night }}
      releases: ${{ steps.plan.outputs.releases }}
    steps:
      - id: plan
        run: |
          echo "night=$(date -u +%Y-%m-%dT%H-%M-%SZ)" >> "$GITHUB_OUTPUT"
          echo "releases=$(jq -cn 'env.RELEASES | [scan("[^ ,]+")] | unique')" >> "$GITHUB_OUTPUT"

  release:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        release: ${{ fromJSON(needs.plan.outputs.releases) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run nightly -- --run-only --hunt-minutes 0 --night "$NIGHT" --release "$RELEASE" --repeat "$REPEAT"
        timeout-minutes: 165 # Leaves the job time to upload.
        env:
          NIGHT: ${{ needs.plan.outputs.night }}
          RELEASE: ${{ matrix.release }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: run-${{ matrix.release }}
          path: podlife-history
          overwrite: true
          retention-days: 30

  # Each runner draws a new seed, and prints it.
  hunt:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run nightly -- --hunt-only --night "$NIGHT" --hunt-minutes 60
        timeout-minutes: 80
        env:
          NIGHT: ${{ needs.plan.outputs.night }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: run-hunt-${{ matrix.runner }}
          path: podlife-history
          overwrite: true
          retention-days: 30

  report:
    needs: [plan, release, hunt]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/cache/restore@v5
        id: history
        with:
          path: ${{ env.HISTORY_FILES }}
          key: podlife-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: podlife-history-
      - uses: actions/download-artifact@v8
        with:
          pattern: run-*
          path: podlife-history
          merge-multiple: true
      - name: Prune and report
        run: |
          mapfile -t releases < <(jq -r '"--release=" + .[]' <<< "$PLANNED")
          npm run nightly -- --report-only --night "$NIGHT" "${releases[@]}"
        env:
          NIGHT: ${{ needs.plan.outputs.night }}
          PLANNED: ${{ needs.plan.outputs.releases }}
      - if: ${{ always() && hashFiles('podlife-history/summary.md') != '' }}
        run: cat podlife-history/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: ${{ always() && steps.history.outcome == 'success' }}
        with:
          path: ${{ env.HISTORY_FILES }}
          key: ${{ steps.history.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: dashboard
          path: |
            podlife-history/dashboard.html
            podlife-history/summary.md
            ${{ env.HISTORY_FILES }}
          overwrite: true
          retention-days: 30

  # The private engine needs root on Debian, and a cache that is not on the container's overlay.
  stacks:
    runs-on: ubuntu-24.04
    timeout-minutes: 260
    container:
      image: mambaorg/micromamba:debian12
      options: --privileged --user root --cgroupns host --init
    env:
      PODLIFE_CACHE: /__w/_temp/podlife
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npm run nightly -- --runtime containerd-2 --release 1.34.3 --repeat 1 --hunt-minutes 0 --history podlife-runs/containerd-2
        timeout-minutes: 30
      - run: npm run test:cluster
        if: ${{ !cancelled() }}
        timeout-minutes: 35
      - run: npm run test:outages
        if: ${{ !cancelled() }}
        timeout-minutes: 60
      - run: npm run test:stacks
        if: ${{ !cancelled() }}
        timeout-minutes: 125
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: stacks
          path: podlife-runs
          overwrite: true
          retention-days: 30

  prove:
    if: ${{ inputs.prove || github.event.schedule == '17 2 * * 0' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npx podlife prove --out podlife-runs/prove
        timeout-minutes: 225
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: prove
          path: podlife-runs/prove
          overwrite: true
          retention-days: 30
