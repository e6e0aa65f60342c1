version: "2"
run:
  build-tags: [urfave_cli_no_docs, soak]
linters:
  default: standard
  enable: [copyloopvar, durationcheck, errorlint, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    errorlint:
      asserts: false
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: package-comments
        - name: context-as-argument
        - name: indent-error-flow
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
          arguments: [[], [], [{ skip-package-name-checks: true }]]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
