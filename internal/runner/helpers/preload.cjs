// Every Node process of a trial loads this file. If the process is a test runner, it is made to write its results.
'use strict';

const { createHook } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { describe, finish, isSuite, presumeCrash, relative, write, writeHook } = require('./results.cjs');

const hasReports = Boolean(process.env.FLAKEODDS_HAS_REPORTS);

/** @param {string} option */
const hasOption = (option) => process.argv.some((arg) => arg === option || arg.startsWith(`${option}=`));

/** @param {string[]} options */
function addOptions(...options) {
  const dashes = process.argv.indexOf('--');
  process.argv.splice(dashes < 0 ? process.argv.length : dashes, 0, ...options);
}

/**
 * A suite must go on after a failure, or the retry of one test would say nothing of those that were left.
 * @param {string} off The runner's option for that.
 */
function turnBailOff(off) {
  if (!isSuite) {
    return;
  }
  const isBail = (/** @type {string | undefined} */ arg) => arg === '-b' || arg === '--bail';
  const isValue = (/** @type {string} */ arg, /** @type {number} */ i) => isBail(process.argv[i - 1]) && /^(\d+|true|false)$/.test(arg);
  process.argv = process.argv.filter((arg, i) => !isBail(arg) && !arg.startsWith('--bail=') && !isValue(arg, i));
  addOptions(off);
}

// A runner that a test starts for its own purposes must not add to the results.
function keepFromChildren() {
  delete process.env.FLAKEODDS_RESULTS;
}

function askJest() {
  // Jest has one results processor, and the project's own may be what writes its reports.
  const settings = fs.readdirSync('.').filter((name) => name === 'package.json' || name.startsWith('jest.config.'));
  const usesOwn = hasReports || isSuite;
  const needsOwn = usesOwn && settings.some((name) => fs.readFileSync(name, 'utf8').includes('testResultsProcessor'));
  if (!needsOwn && !hasOption('--testResultsProcessor')) {
    addOptions(`--testResultsProcessor=${path.join(__dirname, 'jest.cjs')}`);
  }
  turnBailOff('--bail=0');
  keepFromChildren();
}

/** @param {string} script vitest's program, which lies beside its package.json. */
function askVitest(script) {
  const reporter = (/** @type {string} */ name) => `--reporter=${path.join(__dirname, 'node_modules', name)}`;
  const ours = reporter('vitest.mjs');
  const version = () => Number.parseInt(require(path.join(path.dirname(script), 'package.json')).version, 10);
  if (hasOption('--reporter')) {
    addOptions(ours);
  } else if (isSuite && [3, 4].includes(version())) {
    // Only these versions leave the project's reporters where ours can find them.
    addOptions(reporter('vitest-settings.mjs'), ours);
  } else if (!hasReports) {
    // These replace the reporters of the project's settings, which may be what writes its reports.
    addOptions('--reporter=default', ours);
  }
  turnBailOff('--bail=0');
  keepFromChildren();
}

/**
 * A test or a suite.
 * @typedef {{
 *   type?: string, root?: boolean, title: string, file?: string, duration?: number,
 *   parent?: MochaTest, tests?: MochaTest[], suites?: MochaTest[], bail?: (stops: boolean) => void, titlePath?: () => string[]
 * }} MochaTest
 */

/**
 * @param {MochaTest} test
 * @returns {string[]}
 */
const mochaTitles = (test) => test.titlePath?.() ?? (test.parent ? [...mochaTitles(test.parent), test.title] : []);

/**
 * @param {MochaTest} test
 * @param {string} status
 * @param {Error} [error]
 * @param {boolean} [retried]
 */
function writeMochaTest(test, status, error, retried) {
  const titles = mochaTitles(test);
  const file = relative(test.file);
  const failure = { failure: describe(error), type: error?.name, message: String(error?.message ?? ''), retried };
  write({ runner: 'mocha', class: test.title, name: titles.join(' '), scope: file, file, titles, status, ...failure, ms: test.duration });
}

/** @param {MochaTest} suite */
function listMochaTests(suite) {
  for (const test of suite.tests ?? []) {
    writeMochaTest(test, 'skipped');
  }
  for (const inner of suite.suites ?? []) {
    listMochaTests(inner);
  }
}

// Mocha has one reporter, which stays the user's. So this listens to the events that its runner sends to that.
function listenToMocha() {
  const statuses = new Map([['pass', 'passed'], ['fail', 'failed'], ['retry', 'failed'], ['pending', 'skipped']]);
  const emit = EventEmitter.prototype.emit;
  let isRunning = false;
  process.on('exit', () => isRunning && writeHook('mocha', '', 'the run, which ended early'));
  turnBailOff('--no-bail');
  /**
   * @this {EventEmitter}
   * @param {string} event
   * @param {unknown[]} details
   */
  EventEmitter.prototype.emit = function (event, ...details) {
    const test = /** @type {MochaTest | undefined} */ (details[0]);
    const status = statuses.get(event);
    if (event === 'suite' && test?.root) {
      isRunning = true;
      keepFromChildren();
    }
    if (event === 'suite' && isSuite) {
      test?.bail?.(false);
    }
    if (event === 'suite' && test?.root && process.env.FLAKEODDS_LIST) {
      listMochaTests(test);
      process.exit(0);
    }
    if (status && test?.type === 'test' && test.parent) {
      writeMochaTest(test, status, /** @type {Error | undefined} */ (details[1]), event === 'retry');
    } else if (event === 'fail' && test?.title && 'failures' in this) {
      writeHook('mocha', relative(test.file), mochaTitles(test).join(' '), /** @type {Error | undefined} */ (details[1]));
    }
    // Streams send an event of the same name.
    if (event === 'end' && 'failures' in this) {
      isRunning = false;
      finish();
    }
    return emit.call(this, event, ...details);
  };
}

/** @param {EventEmitter} events The stream from which node:test's reporters read. */
function writeNodeTests(events) {
  const file = relative(process.argv[1]);
  /** @type {string[]} */
  const open = [];
  events.on('test:start', (test) => open.splice(test.nesting, Infinity, test.name));

  for (const [event, outcome] of [['test:pass', 'passed'], ['test:fail', 'failed']]) {
    events.on(event, (test) => {
      // node:test waits for the process to fall idle, so the end of an outermost test is the last sign that it gives.
      if (test.nesting === 0) {
        queueMicrotask(finish);
      }
      // A hook outside any block fails under its file's name.
      if (test.details?.type === 'suite' || (isSuite && outcome === 'failed' && test.name === process.argv[1])) {
        if (outcome === 'failed' && test.details.error?.failureType !== 'subtestsFailed') {
          writeHook('node-test', file, test.name === process.argv[1] ? file : test.name, test.details.error);
        }
        return;
      }
      let status = outcome;
      if (test.expectFailure && outcome === 'passed') {
        status = 'xfailed';
      } else if (test.todo !== undefined && outcome === 'failed') {
        status = 'xfailed';
      } else if (test.skip !== undefined && outcome === 'passed') {
        status = 'skipped';
      }
      const blocks = open.slice(0, test.nesting);
      // node:test wraps what the test threw in an error of its own.
      const failure = describe(test.details?.error?.cause ?? test.details?.error);
      const titles = [...blocks, test.name];
      const ms = test.details?.duration_ms;
      write({ runner: 'node-test', class: 'test', name: test.name, scope: blocks.join(' > '), file, titles, status, failure, ms });
    });
  }
}

// A --test-reporter of ours would clash with one of the user's, so this finds the root test as it is created.
function listenToNodeTest() {
  const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
  let hasTests = false;
  let isOver = false;
  const presume = () => presumeCrash('node-test', relative(process.argv[1]));
  let noteExit = isTestFile ? presume() : undefined;
  if (isTestFile && isSuite) {
    keepFromChildren();
  }
  // The hook slows promises down, so a process that may be anything is watched only as it starts.
  let resourcesLeft = isTestFile ? Infinity : 10000;

  const hook = createHook({
    init(_id, type, _trigger, /** @type {{reporter?: EventEmitter}} */ root) {
      resourcesLeft--;
      if (type === 'Test' || resourcesLeft === 0) {
        hook.disable();
      }
      if (type === 'Test') {
        hasTests = true;
        keepFromChildren();
        noteExit ??= presume();
        queueMicrotask(() => {
          if (root.reporter) {
            writeNodeTests(root.reporter);
            // The count of the outermost tests comes last.
            root.reporter.on('test:plan', (plan) => {
              isOver ||= plan.nesting === 0;
            });
          }
        });
      }
    },
  }).enable();

  process.on('exit', (code) => {
    if (isTestFile && code !== 0 && !hasTests) {
      write({ runner: 'node-test', file: relative(process.argv[1]), status: 'not-loaded' });
    }
    noteExit?.(code, isOver || !hasTests);
  });
}

function main() {
  const script = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';
  const entry = script.split(path.sep).join('/');
  const isolates = !process.execArgv.some((arg) => arg.endsWith('test-isolation=none'));
  const startsTestFiles = process.execArgv.includes('--test') && isolates && !process.env.NODE_TEST_CONTEXT;

  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(entry)) {
    askJest();
  } else if (/\/vitest\/vitest\.mjs$/.test(entry)) {
    askVitest(script);
  } else if (/\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/.test(entry)) {
    listenToMocha();
  } else if (!startsTestFiles) {
    listenToNodeTest();
  }
}

if (process.env.FLAKEODDS_RESULTS && isMainThread) {
  main();
}
