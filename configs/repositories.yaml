# One dataset of several repositories:
#
#   fixmine build --config repositories.yaml --out bench

# Top-level keys apply to every repository, unless its entry overrides them.
since: 2026-02-01
limit: 50

repositories:
  - https://git.example.com/team/api.git
  # A relative path starts at this file's directory.
  - repo: ../billing
    name: team/billing
    issues: exports/billing.csv
    timeout: 30m
  - repo: git@git.example.com:team/platform.git
    paths: [services/search]
    kind: fix
