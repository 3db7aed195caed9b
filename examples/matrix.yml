# A small Linux matrix, in which each job runs the Action. The matrix's values become conditions.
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
    strategy:
      fail-fast: false # a cancelled job is a lost trial
      matrix:
        python: ["3.13", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install pytest && pytest --junitxml=reports/junit.xml
      - uses: OWNER/flakeodds@v1
        if: ${{ !cancelled() }}
        with:
          reports: reports/**/*.xml
          review-comment: true
