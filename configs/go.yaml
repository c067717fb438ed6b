# A Go project with generated code and a build tag for its slower tests.
version: 1
language: go

# A program that `go install` builds here is on PATH for every later command.
install:
  - go install golang.org/x/tools/cmd/stringer@v0.30.0
build:
  - go generate ./...
test: go test -tags integration

test_globs:
  - "internal/fakes/**"
timeout: 20m
