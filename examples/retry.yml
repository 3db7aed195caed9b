# A known flake is retried, and does not turn the job red. Any other failure does.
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
      - uses: OWNER/flakeodds/setup@v1
      # In a private repository, give this step GITHUB_TOKEN, so that it can read the history.
      - run: flakeodds test --out reports -- go test -count=1 ./...
      - uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() }}
        with:
          reports: reports/**/*.xml
