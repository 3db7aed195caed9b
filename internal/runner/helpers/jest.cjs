// A results processor for jest. It leaves the results as they are.
'use strict';

const { finish, relative, write, writeHook } = require('./results.cjs');

/**
 * @typedef {{
 *   title: string, ancestorTitles: string[], status: string, duration?: number, invocations?: number, failing?: boolean,
 *   failureMessages: string[]
 * }} Test
 */

/** @param {Test} test */
function statusOf(test) {
  if (test.status === 'failed' || (test.invocations ?? 1) > 1) {
    return 'failed';
  }
  if (test.status !== 'passed') {
    return 'skipped';
  }
  return test.failing ? 'xfailed' : 'passed';
}

/**
 * @param {{
 *   testResults: {testFilePath: string, testExecError?: Error, testResults: Test[]}[],
 *   success: boolean, snapshot: {failure: boolean, unchecked: number, filesRemoved: number}
 * }} all
 */
module.exports = (all) => {
  // Jest also fails for a snapshot that no test uses.
  if (!all.success && all.snapshot.failure && all.snapshot.unchecked + all.snapshot.filesRemoved > 0) {
    writeHook('jest', '', 'an obsolete snapshot');
  }
  for (const suite of all.testResults) {
    const file = relative(suite.testFilePath);
    if (suite.testExecError && suite.testResults.length === 0) {
      write({ runner: 'jest', file, status: 'not-loaded' });
    } else if (suite.testExecError) {
      writeHook('jest', file, 'a hook of the file', suite.testExecError);
    }
    for (const test of suite.testResults) {
      const titles = [...test.ancestorTitles, test.title];
      const name = titles.join(' ');
      const retries = (test.invocations ?? 1) - 1;
      const outcome = { status: statusOf(test), retries, recovered: retries > 0 && test.status === 'passed' };
      write({ runner: 'jest', class: name, name, file, titles, ...outcome, failure: test.failureMessages[0], ms: test.duration });
    }
  }
  finish();
  return all;
};
