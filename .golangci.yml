version: "2"

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 130
    misspell:
      locale: ""
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions:
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    depguard:
      # Imports point down the tree in docs/architecture.md.
      rules:
        leaves:
          files: ["**/callgrind/*.go", "**/cycles/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/govgrind/govgrind, desc: callgrind and cycles stand alone }
            - { pkg: os/exec, desc: callgrind and cycles start no process }
        result:
          files: ["**/result/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/govgrind/govgrind/callgrind
            - github.com/govgrind/govgrind/cycles
            - github.com/govgrind/govgrind/internal/atomicfile
          deny:
            - { pkg: github.com/govgrind/govgrind, desc: result is beneath all but callgrind and cycles }
        readers:
          files: ["**/diff/*.go", "**/export/*.go", "**/baseline/*.go", "!$test"]
          deny:
            - { pkg: github.com/govgrind/govgrind/timer, desc: reading does not measure }
            - { pkg: github.com/govgrind/govgrind/internal/target, desc: reading does not measure }
            - { pkg: github.com/govgrind/govgrind/internal/valgrind, desc: reading does not measure }
        library:
          files:
            - "**/diff/*.go"
            - "**/export/*.go"
            - "**/baseline/*.go"
            - "**/timer/*.go"
            - "**/internal/cases/*.go"
            - "**/internal/stack/*.go"
            - "**/internal/target/**"
            - "**/internal/valgrind/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/govgrind/govgrind/internal/annotate, desc: it is above the library }
            - { pkg: github.com/govgrind/govgrind/internal/history, desc: it is above the library }
            - { pkg: github.com/govgrind/govgrind/internal/monitor, desc: it is above the library }
            - { pkg: github.com/govgrind/govgrind/internal/report, desc: it is above the library }
            - { pkg: github.com/govgrind/govgrind/internal/suite, desc: it is above the library }
            - { pkg: github.com/govgrind/govgrind/internal/web, desc: it is above the library }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
