name: flakeodds
description: Measure flaky tests from JUnit XML, and tell a pull request whether its reruns justify "fixed".
branding:
  icon: percent
  color: orange

# An input that .github/flakeodds.yml can set has no `default:`, because the runner would give that value and hide the file's.
inputs:
  reports:
    description: JUnit XML files, folders or globs, one a line. {name} in a glob captures a condition, and a line that starts with ! leaves files out.
  artifacts:
    description: On workflow_run, the names of the artifacts to download where reports matches nothing. {name} captures a condition. The default is *.
  github-token:
    description: The token for the history branch, the comment and the issues.
    default: ${{ github.token }}
  conditions:
    description: key=value lines that label these runs, added to the matrix's values.
  matrix:
    description: The matrix's values as JSON. Set it to {} to leave them out of the conditions.
    default: ${{ toJSON(matrix) }}
  claims:
    description: Tests that the pull request claims to fix, one a line, beside its Fixes-flake lines.
  comment:
    description: auto (only when there is something to say), always or never. The default is auto.
  comment-author:
    description: The login that a GitHub App's token comments as, such as my-app[bot].
  prove-label:
    description: The label that makes one of your workflows run flakeodds prove. The comment then suggests it.
  review-comment:
    description: Also keep each verdict as a review comment on the test's file, if the diff touches it. The default is false.
  require-proof:
    description: Fail the step unless every claim is fixed. The default is false.
  gate:
    description: Fail the step if a test that is not excused turned the job red. It needs test-outcome. The default is false.
  excuse:
    description: What the gate excuses. Set it to known to also excuse a flaky test that is not quarantined, if it fails as usual. The default is quarantined.
  test-outcome:
    description: The outcome of the test step, which for a gate runs with continue-on-error.
  auto-quarantine:
    description: On the default branch, quarantine the tests for which that is advised. The default is false.
  issues:
    description: On the default branch, keep an issue for each flake that is worth a person's time. The job needs the permission to write issues. The default is false.
  max-new-issues:
    description: The most issues that are created in 24 hours. The default is 3.
  max-open-issues:
    description: The most of flakeodds' issues that are open at once. The default is 20.
  history-branch:
    description: The branch that holds the history. The default is flakeodds-history.
  history-repository:
    description: Another repository on the same server that holds the history, as owner/name. It needs history-token. By default the history is in this one.
  history-token:
    description: A token that may write the contents of history-repository. It is used for nothing else.
  keep-months:
    description: Drop older months from the history branch's tip. By default all are kept.
  failure-text:
    description: Set to false to store and show no failure messages, stacks or quoted lines of a diff. The default is true.
  trust-names:
    description: Take equal names in a report of an unknown runner as one test's retries or repeats. The default is false.
  confidence:
    description: The confidence of intervals and verdicts. The default is 0.95.
  window-days:
    description: How far back fractions and baselines reach. The default is 90.
  max-rate:
    description: Call a test fixed only once the rate that could remain is below this, such as 0.01.
  ignore-conditions:
    description: Conditions that do not separate groups. A value replaces this list. shard also stands for shardIndex, split, chunk and the like. The default is shard,repeat,iteration,run,index.
  repeat-correlation:
    description: How alike one job's repeats are, from 0 to 1. By default it is measured.

outputs:
  verdict:
    description: The worst verdict, of refuted, not-run, no-baseline, unproven and fixed. Empty without a claim.
  passes-missing:
    description: The most passes that any claim still needs.
  flaky-count:
    description: How many tests are flaky on the default branch.
  new-flakes:
    description: The tests that this job found to be newly flaky, as a list in one line of JSON. It is [] if there are none.
  json-file:
    description: The path of the whole result as JSON, from the workspace.
  batch-file:
    description: If the history could not be written, the path of a file that flakeodds record accepts later.

runs:
  using: docker
  image: Dockerfile
