# A build in four shards on GitHub Actions. It goes in .github/workflows/ of a PRIVATE
# repository that has repositories.yaml: its artifacts hold source code and answers.
# For another private repository, the secret SOURCE_TOKEN must read its contents, issues and pull requests.
# It has been checked with actionlint, and has not been run.
name: build in shards
on:
  workflow_dispatch:
    inputs:
      until:
        description: The window's last day. It must be past, so that all shards see the same changes.
        required: true
permissions:
  contents: read
  issues: read
  pull-requests: read
jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # Add the toolchains that your repositories need.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - env:
          GITHUB_TOKEN: ${{ secrets.SOURCE_TOKEN || github.token }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          UNTIL: ${{ inputs.until }}
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          go install github.com/fixmine/fixmine/cmd/fixmine@latest
          fixmine build --config repositories.yaml --until "$UNTIL" --shard "$SHARD" --out shard
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          include-hidden-files: true
  merge:
    needs: shard
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - run: |
          go install github.com/fixmine/fixmine/cmd/fixmine@latest
          fixmine merge bench shard-*
      - uses: actions/upload-artifact@v4
        with:
          name: bench
          path: bench
