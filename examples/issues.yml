# Keeps an issue for each flake on main that is worth a person's time, and closes it once the flake is gone.
name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history branch
      pull-requests: write # the comment
      issues: write # the issues
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go run gotest.tools/gotestsum@v1.13.0 --junitfile reports/junit.xml -- -count=1 ./...
      - uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() }}
        with:
          reports: reports/**/*.xml
          issues: true
