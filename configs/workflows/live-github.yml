# A live split on GitHub Actions. It goes in .github/workflows/ of a PRIVATE repository,
# whose directory bench/ is the master copy: a dataset that was built from a git URL.
# For another private repository, the secret SOURCE_TOKEN must read its contents, issues and pull requests.
# It has been checked with actionlint, and has not been run.
name: live split
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
concurrency: live-split
permissions:
  contents: write
  issues: read
  pull-requests: read
jobs:
  refresh:
    runs-on: ubuntu-24.04
    steps:
      # The sandbox never sees this directory, nor the job's variables.
      - uses: actions/checkout@v4
        with:
          lfs: true
      # Add the toolchains that your repositories need.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Install
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          go install github.com/fixmine/fixmine/cmd/fixmine@latest
          go install github.com/zricethezav/gitleaks/v8@latest
          pipx install huggingface_hub
      # With 3, a repository has failed, or a candidate is held back or could not be judged.
      # The rest is still kept and published.
      - name: Refresh
        id: refresh
        env:
          GITHUB_TOKEN: ${{ secrets.SOURCE_TOKEN || github.token }}
        run: |
          fixmine trust bench --yes
          fixmine refresh bench --strict || echo "code=$?" >>"$GITHUB_OUTPUT"
      - name: Keep the master copy
        run: |
          git add bench
          git diff --cached --quiet || git -c user.name=fixmine -c user.email=fixmine@example.invalid commit -m "Refresh the benchmark"
          git push
      - name: Publish
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: fixmine publish bench --to hf://OWNER/NAME --embargo 60d
      - name: Fail if the refresh did
        if: steps.refresh.outputs.code != ''
        run: exit 1
