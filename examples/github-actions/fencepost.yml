# Copy this to .github/workflows/ in a project that has Fencepost in its package.json and an adapter in store.ts.
name: Fencepost

on: [push, pull_request]

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      # Every shard must finish, or the merged verdict is inconclusive.
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - name: Prepare the namespaces host
        run: |
          sudo apt-get update
          sudo apt-get install --yes redis-server nftables iproute2
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: >-
          npx fencepost run --adapter ./store.ts --backend redis --nodes 1 --host namespaces
          --seed ${{ github.run_number }} --shard ${{ matrix.shard }}/3
      - uses: actions/upload-artifact@v6
        # A run that failed is the one that people need.
        if: always()
        with:
          name: fencepost-shard-${{ matrix.shard }}
          path: |
            fencepost-runs
            !fencepost-runs/latest

  verdict:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: fencepost-shard-*
          path: shards
      - run: npx fencepost report shards
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: fencepost-report
          path: fencepost-runs/latest/
