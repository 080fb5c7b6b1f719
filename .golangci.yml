version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - errorlint
    - gochecknoinits # every init runs on every tool call
    - gocritic
    - misspell # no locale, so British spellings pass
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing
    rules:
      - linters: [errcheck]
        text: 'Error return value of .*\.Fprint(f|ln)?. is not checked'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
