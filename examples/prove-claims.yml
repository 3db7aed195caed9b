# A pull request that says "Fixes-flake: TestFlush" gets its verdict in this one job, however rare the flake is.
# If the base does not fail by itself, the proof looks for a recipe that makes it fail. The job fails while a claim is not fixed.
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
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the test merge, and its base
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go run gotest.tools/gotestsum@v1.13.0 --junitfile reports/junit.xml -- -count=1 ./...
      - id: claims
        uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() }}
        with:
          reports: reports/**/*.xml
          require-proof: false # the proof is still to come
      - id: setup
        uses: OWNER/flakeodds/setup@v1
        if: ${{ !cancelled() && github.event_name == 'pull_request' && steps.claims.outputs.verdict }}
      - run: flakeodds prove --claims "$CLAIMS" --base 'HEAD^' --out reports/proof
        if: ${{ !cancelled() && steps.setup.outcome == 'success' }}
        env:
          CLAIMS: ${{ steps.claims.outputs.json-file }}
      - uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() && hashFiles('reports/proof/**/*.xml') }}
        with:
          reports: reports/proof
          require-proof: true
      # The artifact holds the recipe, and lets forks-record.yml comment on a fork's pull request.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: reports
