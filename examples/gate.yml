# The Action decides the job, so quarantined flakes do not turn it red.
name: CI
on:
  push:
    branches: [main]
  pull_request:
  merge_group:
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history branch
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - id: tests
        run: go run gotest.tools/gotestsum@v1.13.0 --junitfile reports/junit.xml -- -count=1 ./...
        continue-on-error: true
      - uses: OWNER/flakeodds@v1
        with:
          reports: reports/**/*.xml
          gate: true
          test-outcome: ${{ steps.tests.outcome }}
          auto-quarantine: true
          # Add `excuse: known` to excuse every known flake, in quarantine or not.
