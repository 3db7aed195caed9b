# Run this once by hand, to make a baseline from the artifacts of past runs.
name: Backfill
on:
  workflow_dispatch:
permissions: {}
jobs:
  backfill:
    runs-on: ubuntu-latest
    permissions:
      actions: read # the artifacts
      contents: write # the history branch
    steps:
      - uses: OWNER/flakeodds/setup@v1
      - run: flakeodds backfill --repo "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --workflow ci.yml --artifact 'junit-{os}-{repeat}'
        env:
          GITHUB_TOKEN: ${{ github.token }}
