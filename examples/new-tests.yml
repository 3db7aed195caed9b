# Repeats the Go tests that a pull request adds, so that a new flake shows before it merges.
name: New tests
on:
  pull_request:
permissions: {}
jobs:
  repeat:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the test merge, and its base
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: OWNER/flakeodds/setup@v1
      - run: |
          added=$(git diff 'HEAD^' -- '*_test.go' | sed -n 's/^+func \(Test[A-Za-z0-9_]*\)(t .*/\1/p' | paste -sd '|')
          [ -z "$added" ] || flakeodds run -n 50 --parallel 4 --format markdown -- go test -count=1 -run "^($added)\$" ./... >>"$GITHUB_STEP_SUMMARY"
