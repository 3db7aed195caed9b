// Makes jest run the plan's tests in the plan's order.
//
// It wraps two of jest's modules as they load, so the project's own settings, sequencer and environment stay in place.
// jest-runner is given a file once for each of its stretches, and jest-circus is given that stretch in place of the file's tests.
'use strict';

const Module = require('node:module');
const { arrange, fileStretches, isListing, noteSkipped, noteTry, startFile } = require('./order-plan.cjs');
const { projectPath } = require('./plan.cjs');

/**
 * @typedef {import('./order-plan.cjs').Planned} Planned
 * @typedef {{stack?: string, message?: string}} Thrown
 * @typedef {{
 *   type: 'test', name: string, parent: Block, mode?: string, concurrent?: boolean, duration?: number,
 *   errors: (Thrown | Thrown[])[], planned?: Planned
 * }} Test
 * @typedef {{type: 'describeBlock', name: string, parent?: Block, mode?: string, hooks: object[], children: (Test | Block)[]}} Block
 * @typedef {{name: string, test?: Test}} CircusEvent
 * @typedef {{
 *   rootDescribeBlock: Block, randomize?: boolean, hasFocusedTests: boolean, testNamePattern: RegExp | null,
 *   describeRetryOptions?: WeakMap<Block, object>
 * }} CircusState
 * @typedef {{
 *   global: Record<symbol, unknown>, handleTestEvent?: (event: CircusEvent, state: CircusState) => unknown
 * }} Environment
 * @typedef {(
 *   globalConfig: object, config: {id?: string, name?: string}, environment: Environment, runtime: object, file: string,
 *   ...rest: unknown[]
 * ) => Promise<unknown>} Circus
 * @typedef {{prototype: {runTests(files: {path: string}[], ...rest: object[]): Promise<void>}}} RunnerClass
 * @typedef {import('./order-plan.cjs').Declared<Test, Block>} Declared
 * @typedef {import('./order-plan.cjs').Step<Test, Block>} Step
 */

/**
 * @param {string} file
 * @param {Block} block
 * @param {Block[]} blocks The blocks from below the root down to this one.
 * @returns {Declared[]}
 */
function testsOf(file, block, blocks) {
  return block.children.flatMap((child) => {
    if (child.type === 'describeBlock') {
      return testsOf(file, child, [...blocks, child]);
    }
    return [{ file, titles: [...blocks, child].map(({ name }) => name), blocks, test: child }];
  });
}

/** @param {Declared} declared */
const isSkipped = ({ blocks, test }) => [...blocks, test].some(({ mode }) => mode === 'skip' || mode === 'todo');

/**
 * @param {Block} block
 * @returns {Block}
 */
const withoutHooks = (block) => ({ ...block, hooks: [], parent: block.parent && withoutHooks(block.parent) });

/**
 * @param {Step} step
 * @returns {Test | Block} A copy of the step's test or block that has not run.
 */
function copyOf(step) {
  if ('block' in step) {
    return { ...step.block, children: step.steps.map(copyOf) };
  }
  // A concurrent test must wait for its turn, and still run without beforeEach and afterEach, as it does in jest.
  const parent = step.test.concurrent ? withoutHooks(step.test.parent) : step.test.parent;
  return { ...step.test, parent, concurrent: false, errors: [], planned: step.planned };
}

/**
 * Jest numbers a test's snapshots as it takes them, and each run must start at the first.
 * @param {Environment} environment
 */
function restartSnapshots(environment) {
  const matchers = /** @type {{state?: {snapshotState?: {_counters?: Map<string, number>}}} | undefined} */ (
    environment.global[Symbol.for('$$jest-matchers-object')]
  );
  matchers?.state?.snapshotState?._counters?.clear();
}

/**
 * @param {Environment} environment
 * @param {string} file
 * @param {Planned[]} stretch
 * @returns {(event: CircusEvent, state: CircusState) => void} A handler of events that makes a file run just this stretch.
 */
function follow(environment, file, stretch) {
  return ({ name, test }, state) => {
    // A file may ask for retries at any time.
    environment.global[Symbol.for('RETRY_TIMES')] = 0;

    if (name === 'setup') {
      state.randomize = false;
    } else if (name === 'run_start') {
      const root = state.rootDescribeBlock;
      root.children = arrange(stretch, testsOf(file, root, [])).map(copyOf);
      state.hasFocusedTests = false;
      state.testNamePattern = null;
      state.describeRetryOptions?.delete(root);
    } else if (name === 'test_start') {
      restartSnapshots(environment);
    } else if (name === 'test_done' && test?.planned) {
      const [error] = test.errors.flat();
      noteTry(test.planned, test.errors.length > 0 ? 'failed' : 'passed', error, test.duration);
    }
  };
}

/**
 * @param {Environment} environment
 * @param {(event: CircusEvent, state: CircusState) => void} handler It gets each event before the environment's own handler.
 */
function listen(environment, handler) {
  const own = environment.handleTestEvent;
  environment.handleTestEvent = (event, state) => {
    handler(event, state);
    return own?.call(environment, event, state);
  };
}

/**
 * @param {Circus} circus The function that loads a file and runs its tests.
 * @returns {Circus}
 */
function wrapCircus(circus) {
  // A jest that a test starts for its own purposes must run as usual.
  delete process.env.FLAKEODDS_ORDERS;

  return (globalConfig, config, environment, runtime, file, ...rest) => {
    if (isListing) {
      listen(environment, ({ name }, state) => {
        if (name === 'run_start') {
          testsOf(file, state.rootDescribeBlock, []).filter(isSkipped).forEach(noteSkipped);
        }
      });
    } else {
      const stretch = startFile(file, `${process.pid} ${config.id ?? config.name}`);
      listen(environment, follow(environment, file, stretch));
    }
    return circus(globalConfig, config, environment, runtime, file, ...rest);
  };
}

/** @param {RunnerClass} runner */
function wrapRunner({ prototype }) {
  const runTests = prototype.runTests;
  prototype.runTests = function (files, ...rest) {
    const ordered = fileStretches().flatMap(([first]) => files.filter(({ path }) => projectPath(path) === first.file));
    const options = { ...rest.pop(), serial: true };
    return runTests.call(this, ordered, ...rest, options);
  };
}

function wrapAsTheyLoad() {
  const loader = /** @type {{_load(request: string, ...rest: unknown[]): unknown}} */ (/** @type {unknown} */ (Module));
  const load = loader._load;
  /** @type {Circus | undefined} */
  let circus;
  let isRunnerWrapped = isListing;

  loader._load = function (request, ...rest) {
    const loaded = /** @type {Circus & {default?: Circus & RunnerClass}} */ (load.call(this, request, ...rest));
    if (/(^|[\\/])jest-circus[\\/](build[\\/])?runner(\.js)?$/.test(request)) {
      circus ??= wrapCircus(loaded.default ?? loaded);
      return circus;
    }
    if (!isRunnerWrapped && /(^|[\\/])jest-runner([\\/]build[\\/]index\.js)?$/.test(request) && loaded.default) {
      isRunnerWrapped = true;
      wrapRunner(loaded.default);
    }
    return loaded;
  };
}

module.exports = { wrapAsTheyLoad };
