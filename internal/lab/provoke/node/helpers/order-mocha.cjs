// Makes mocha run the plan's tests in the plan's order.
//
// Mocha's walk of its suites is replaced. Each hook and each test is still run by mocha's own methods.
'use strict';

const { EventEmitter } = require('node:events');
const { arrange, isListing, noteSkipped, noteTry, runsOf, sequence } = require('./order-plan.cjs');

/**
 * @typedef {{fn?: () => unknown, timedOut: boolean, state?: string}} Runnable
 * @typedef {Runnable & {
 *   title: string, file: string, parent: Suite, pending: boolean, duration?: number, _retriedTest?: Test,
 *   clone(): Test, fullTitle(): string, isPending(): boolean, retries(): number
 * }} Test
 * @typedef {{
 *   root: boolean, title: string, tests: Test[], suites: Suite[], hasOnly(): boolean,
 *   _beforeAll: Runnable[], _beforeEach: Runnable[], _afterEach: Runnable[], _afterAll: Runnable[]
 * }} Suite
 * @typedef {EventEmitter & {
 *   suite: Suite, test?: Test, _abort: boolean, _grep: RegExp, _invert?: boolean, _defaultGrep: RegExp,
 *   fail(test: Test, error: Error): void, grep(pattern: RegExp, invert: boolean): void,
 *   hook(name: string, done: () => void): void, runSuite(suite: Suite, done: () => void): void,
 *   runTests(suite: Suite, done: () => void): void
 * }} Runner
 * @typedef {import('./order-plan.cjs').Declared<Test, Suite>} Declared
 * @typedef {import('./order-plan.cjs').Run<Test>} Run
 * @typedef {import('./order-plan.cjs').Stretch<Test, Suite>} Stretch
 */

// A test may replace the global.
const NativePromise = Promise;

/**
 * @param {Suite} suite
 * @param {Suite[]} blocks The suites from below the root down to this one.
 * @returns {Declared[]}
 */
function testsOf(suite, blocks) {
  const titles = blocks.map((block) => block.title);
  return [
    ...suite.tests.map((test) => ({ file: test.file ?? '', titles: [...titles, test.title], blocks, test })),
    ...suite.suites.flatMap((inner) => testsOf(inner, [...blocks, inner])),
  ];
}

/**
 * @param {Suite} suite
 * @returns {Runnable[]}
 */
const hooksOf = (suite) => [...suite._beforeAll, ...suite._beforeEach, ...suite._afterEach, ...suite._afterAll];

/**
 * @param {Runner} runner
 * @param {Suite} suite
 * @param {(done: () => void) => void} start Starts some hooks or a test of the suite.
 * @returns {Promise<Error | undefined>} The first failure that mocha reported meanwhile.
 */
async function failureOf(runner, suite, start) {
  /** @type {Error | undefined} */
  let failure;
  /** @type {(runnable: Runnable, error: Error) => void} */
  const listener = (_runnable, error) => {
    failure ??= error;
  };

  runner.suite = suite;
  // Mocha gives the run up after an error from a test that has already passed.
  runner._abort = false;
  runner.on('fail', listener);
  await new NativePromise((resolve) => start(() => resolve(undefined)));
  runner.removeListener('fail', listener);
  return failure;
}

/**
 * @param {Test} test
 * @returns {Test} A copy that has not run, and is never retried.
 */
const copyOf = (test) => Object.assign(test.clone(), { pending: test.pending, retries: () => 0, _retriedTest: undefined });

/**
 * @param {Runner} runner
 * @param {Run} run
 */
async function runTest(runner, run) {
  const test = copyOf(run.test);
  const suiteOfOne = Object.assign(Object.create(test.parent), { tests: [test], _bail: false });
  const failure = await failureOf(runner, test.parent, (done) => runner.runTests(suiteOfOne, done));

  // Mocha blames only the hook, but the results must say whose run it spoiled.
  if (failure && test.state !== 'failed') {
    runner.fail(test, failure);
  }
  const statusUnlessFailed = test.state === 'passed' ? 'passed' : 'skipped';
  noteTry(run.planned, failure ? 'failed' : statusUnlessFailed, failure, test.duration);
}

/**
 * @param {Runner} runner
 * @param {Stretch} stretch
 */
async function runStretch(runner, { block, steps }) {
  const runs = runsOf(steps);
  runner.emit('suite', block);

  const failureBefore = await failureOf(runner, block, (done) => runner.hook('beforeAll', done));
  if (failureBefore) {
    for (const run of runs) {
      runner.fail(copyOf(run.test), failureBefore);
      noteTry(run.planned, 'failed', failureBefore);
    }
  } else {
    for (const step of steps) {
      await ('block' in step ? runStretch(runner, step) : runTest(runner, step));
    }
  }

  runner.test = undefined;
  const failureAfter = await failureOf(runner, block, (done) => runner.hook('afterAll', done));
  if (failureAfter && runs.length > 0) {
    runner.fail(copyOf(runs[runs.length - 1].test), failureAfter);
  }
  endSuite(runner, block);
}

/**
 * Mocha deletes a suite's functions as it ends. They are put back, since the suite may have another stretch.
 * @param {Runner} runner
 * @param {Suite} suite
 */
function endSuite(runner, suite) {
  const functions = new Map([...hooksOf(suite), ...suite.tests].map((runnable) => [runnable, runnable.fn]));
  runner.emit('suite end', suite);
  for (const [runnable, fn] of functions) {
    runnable.fn = fn;
  }
}

/** @param {Runner} runner A runner that is about to start. */
function takeOver(runner) {
  const declared = testsOf(runner.suite, []);
  if (isListing) {
    const isFilteredOut = (/** @type {Test} */ test) => runner._grep.test(test.fullTitle()) === Boolean(runner._invert);
    declared.filter(({ test }) => test.isPending() || isFilteredOut(test)).forEach(noteSkipped);
    return;
  }

  // Mocha never runs a hook again after it has failed, so it keeps what would hide the hook's next result.
  runner.on('hook', (/** @type {Runnable} */ hook) => {
    hook.timedOut = false;
    hook.state = undefined;
  });
  runner.grep(runner._defaultGrep, false);
  runner.runSuite = (root, done) => runStretch(runner, { block: root, steps: arrange(sequence, declared) }).then(done);
}

// Mocha has no place for a plugin that sees its runner, so this listens to every emitter.
function waitForMocha() {
  let hasStarted = false;
  const emit = EventEmitter.prototype.emit;
  /**
   * @this {EventEmitter & Partial<Runner & Suite>}
   * @param {string} event
   * @param {unknown[]} details
   */
  EventEmitter.prototype.emit = function (event, ...details) {
    if (!hasStarted && event === 'pre-require' && this.root) {
      // A `.only` would drop the other tests.
      this.hasOnly = () => false;
    }
    if (!hasStarted && event === 'start' && this.runSuite && this.suite?.root) {
      // A mocha that a test starts for its own purposes must run as usual, in this process or in another.
      hasStarted = true;
      delete process.env.FLAKEODDS_ORDERS;
      takeOver(/** @type {Runner} */ (this));
    }
    return emit.call(this, event, ...details);
  };
}

module.exports = { waitForMocha };
