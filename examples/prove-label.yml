# The label "prove" on a pull request alternates its base and its head. Add `prove-label: prove`
# to the Action in your main workflow, and the comment suggests it.
name: Prove
on:
  pull_request:
    types: [labeled]
permissions: {}
jobs:
  prove:
    if: ${{ github.event.label.name == 'prove' }}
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
      - uses: OWNER/flakeodds/setup@v1
      - name: Alternate the claimed Go test
        env:
          DESCRIPTION: ${{ github.event.pull_request.body }}
        run: |
          id=$(sed -n 's/^Fixes-flake: *//p' <<<"$DESCRIPTION" | tr -d '\r`' | head -n 1) # as package::TestName
          flakeodds prove --base 'HEAD^' --test "$id" --parallel 4 --out proof -- go test -count=1 -run "^${id#*::}\$" "${id%%::*}"
      - uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() }}
        with:
          reports: proof
