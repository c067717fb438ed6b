# A Python project whose tests need more than its manifests list.
version: 1
language: python

# These replace the detected install. The project itself is built for each tree,
# so a copy that they install is removed again.
install:
  - pip install -r requirements/ci.txt
  - pip install "numpy<3"
test: python -m pytest -m "not slow"

env:
  APP_SETTINGS: tests.settings
branches:
  - "maintenance/*"
