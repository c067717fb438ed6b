version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - lll
    - misspell
    - nakedret
    - nilerr
    - revive
    - unconvert
    - usetesting
  settings:
    lll:
      line-length: 130
    nakedret:
      max-func-lines: 0
    revive:
      rules:
        - name: duplicated-imports
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
  exclusions:
    rules:
      # A row of a test's table reads best on one line.
      - path: _test\.go
        linters: [lll]
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
