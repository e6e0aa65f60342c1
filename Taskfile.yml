version: "3"

vars:
  TAGS: urfave_cli_no_docs
  SUDO:
    sh: '[ "$(id -u 2>/dev/null)" = 0 ] || echo sudo'

env:
  # Property tests try the same cases on every run. Set another seed to try new ones.
  RAPID_SEED: 1

tasks:
  build:
    desc: Build bin/bexec
    env: { CGO_ENABLED: 0 }
    cmds:
      - go build -trimpath -tags {{.TAGS}} -ldflags '-s -w' -o bin/linked/bexec{{exeExt}} ./cmd/bexec
      # A copy starts a fifth sooner than the linker's own file, which Linux caches in small pages.
      - rm -f bin/bexec{{exeExt}} && cp bin/linked/bexec{{exeExt}} bin/

  example:
    desc: Run examples/form.py against the demo shop
    deps: [build]
    cmds:
      - task: browser
      - go run ./examples/site bin/bexec{{exeExt}} --session example examples/form.py

  test:
    desc: Run every test, installing what they need
    deps: [build, npm]
    cmds:
      - task: test-programs
      - TEST_BEXEC="$PWD/bin/bexec{{exeExt}}" go test -count=1 -p 2 -timeout 30m -tags {{.TAGS}} ./... {{.CLI_ARGS}}

  race:
    desc: Run the tests of concurrent code under the race detector (RACED=./... for all)
    deps: [npm]
    vars:
      RACED: '{{.RACED | default "./artifacts ./cdpconn/... ./runtime ./internal/batch/... ./internal/guard/... ./internal/vault ./internal/web/fetch ./internal/e2e/core ./internal/e2e/batch ./internal/e2e/browsers ./internal/e2e/evidence ./internal/e2e/guards ./internal/e2e/modules ./internal/e2e/viewer"}}'
    env:
      GORACE: atexit_sleep_ms=0 # or each of thousands of commands would linger for a second
    cmds:
      - task: test-programs
      - go build -race -tags {{.TAGS}} -o bin/race/bexec ./cmd/bexec
      - TEST_BEXEC="$PWD/bin/race/bexec" go test -race -count=1 -p 2 -timeout 30m -tags {{.TAGS}} {{.RACED}}

  fuzz:
    desc: Fuzz each parser in turn (TIME=10s each; ONLY=CSV for the targets whose name holds that)
    vars:
      TIME: '{{.TIME | default "10s"}}'
    cmds:
      - |
        status=0
        for found in $(git grep -oE '^func Fuzz\w*{{.ONLY}}\w*' -- '*_test.go' | sed 's|/[^/]*:func |:|'); do
          echo "$found"
          go test -tags {{.TAGS}} -run '^$' -fuzz "^${found#*:}\$" -fuzztime {{.TIME}} -fuzzminimizetime 2s "./${found%:*}" || status=1
        done
        exit $status

  soak:
    desc: Run under load, faults and tenfold sizes, on Linux (CALLS=100000 FAULTS=200 SCALE=10 SEED=1; 0 leaves a part out)
    deps: [build]
    env: { SOAK_CALLS: "{{.CALLS}}", SOAK_FAULTS: "{{.FAULTS}}", SOAK_SCALE: "{{.SCALE}}", SOAK_SEED: "{{.SEED}}" }
    cmds:
      - task: test-programs
      - TEST_BEXEC="$PWD/bin/bexec" go test -v -count=1 -timeout 60m -tags {{.TAGS}},soak ./internal/e2e/soak {{.CLI_ARGS}}

  lint:
    desc: Run go vet, golangci-lint, eslint and tsc
    deps: [npm]
    cmds:
      - go vet -tags {{.TAGS}},soak ./...
      - test -x .tools/golangci-lint || GOBIN="$PWD/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
      - .tools/golangci-lint run
      - npm run lint

  release:
    desc: Build archives for Linux, macOS and Windows in dist/ (TARGETS="linux/amd64 …" for fewer)
    vars:
      TARGETS: '{{.TARGETS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64"}}'
      VERSION:
        sh: git describe --tags --always --dirty
    cmds:
      - for: { var: TARGETS }
        cmd: |
          export CGO_ENABLED=0 GOOS={{dir .ITEM}} GOARCH={{base .ITEM}}
          name=bexec_{{.VERSION}}_${GOOS}_$GOARCH program=dist/build/bexec format=tar.gz
          [ "$GOOS" != windows ] || program=$program.exe format=zip
          go build -trimpath -tags {{.TAGS}} -ldflags '-s -w -X bexec/internal/commands.version={{.VERSION}}' -o $program ./cmd/bexec
          git archive --prefix=$name/ --add-file=$program -o dist/$name.$format HEAD README.md CHANGELOG.md docs examples
      - rm -r dist/build

  docs:
    desc: Regenerate docs/helpers.md
    deps: [build]
    cmds:
      - bin/bexec{{exeExt}} help --markdown > docs/helpers.md

  python:
    desc: Regenerate the language tests' expected output with python3 (3.11)
    cmds:
      - go test ./runtime -run TestPython -update

  bench:
    desc: Time bexec beside agent-browser and Playwright (-- -browser chromium, -- -only form)
    deps: [build]
    cmds:
      - task: browser
      - npm install --prefix bench --no-audit --no-fund --no-package-lock --ignore-scripts
      - go run ./bench {{.CLI_ARGS}}

  bench-helpers:
    desc: Time each helper through a script, call, MCP and a batch (-- -only click)
    deps: [build]
    cmds:
      - task: test-programs
      - go run ./bench/helpers {{.CLI_ARGS}}

  browser:
    desc: Install a browser if none is found
    status:
      - bin/bexec{{exeExt}} doctor --quick
    cmds:
      - |
        if command -v apt-get >/dev/null; then
          {{.SUDO}} apt-get update -qq && {{.SUDO}} apt-get install -y -qq chromium chromium-headless-shell && exit
        fi
        bin/bexec{{exeExt}} install

  test-programs:
    internal: true
    vars:
      PACKAGES: chromium chromium-headless-shell ffmpeg python3 python3-doc xvfb
    status:
      - '! command -v apt-get || dpkg -s {{.PACKAGES}}'
    cmds:
      - "{{.SUDO}} apt-get update -qq"
      - "{{.SUDO}} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq {{.PACKAGES}}"

  npm:
    internal: true
    run: once
    sources: [package-lock.json]
    status:
      - test -d node_modules
    cmds:
      - command -v npm >/dev/null || { {{.SUDO}} apt-get update -qq && {{.SUDO}} apt-get install -y -qq npm; }
      - npm ci --no-audit --no-fund --ignore-scripts
