version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [funlen, gocognit, gocritic, misspell, nestif, nolintlint, revive, unconvert]
  settings:
    funlen:
      lines: 70
      statements: 65
    gocognit:
      min-complexity: 31
    gocritic:
      disabled-checks: [appendAssign, ifElseChain, mapKey, underef, unlambda]
      enabled-checks: [initClause]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: superfluous-else
formatters:
  enable: [gofmt]
