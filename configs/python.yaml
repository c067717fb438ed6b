# A Python project whose tests need more than its manifests list.
version: 1
language: python

# These commands replace the detected install. fixmine builds the project itself
# for each tree, so it removes any copy of the project that they install.
install:
  - pip install -r requirements/ci.txt
  - pip install "numpy<3"
test: python -m pytest -m "not slow"

env:
  APP_SETTINGS: tests.settings
branches:
  - "maintenance/*"
