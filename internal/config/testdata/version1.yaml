version: 1
name: acme/app
since: 2026-02
until: 2026-06-30
ref: main
branches: ["maintenance/*"]
allow_early: true
kind: fix
test_globs: "qa/**"
source_globs:
  - "testing/**"
limit: 20
repeats: 2
timeout: 90s
install_timeout: 1h
language: python
install:
  - pip install -r ci.txt
build:
  - make generated
test: python -m pytest -m "not slow"
env:
  PYTHON_VERSION: 3.10
  GREETING: café
limits:
  memory: 2.5 GiB
  processes: 500
