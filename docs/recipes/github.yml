# For .github/workflows/. It expects ompact's source in third_party/ompact.
name: Allocator conformance
on: [push, pull_request]

permissions:
  contents: read

env:
  SUBJECT: gcc # Or the path of the library that an earlier step has built.
  BASELINE: baseline.txt

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - name: Build ompact
        run: make -C third_party/ompact deps all && echo "$PWD/third_party/ompact/build/bin" >>"$GITHUB_PATH"
      - name: Judge one shard, and leave its failures to the report
        run: ompact check "$SUBJECT" --shard "$SHARD/$SHARDS" --output "shard-$SHARD.json" || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  report:
    needs: check
    if: ${{ !cancelled() }} # A job that is skipped would count as a success.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - name: Build ompact
        run: make -C third_party/ompact deps all && echo "$PWD/third_party/ompact/build/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        with: { pattern: shard-*, merge-multiple: true }
      - name: Merge the shards, and hold them against the baseline
        run: ompact report shard-*.json --baseline "$BASELINE" --output junit.xml --output report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            junit.xml
            report.html
