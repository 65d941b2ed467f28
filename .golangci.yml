version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [misspell, unconvert, nolintlint]
formatters:
  enable: [gofmt]
