// Writes each test's result as a line of JSON, in the form of runner.Result.
'use strict';

// The functions are taken at the start, because a test may replace them.
const { appendFileSync, rmSync } = require('node:fs');
const path = require('node:path');
const { setTimeout } = require('node:timers');

const folder = process.env.FLAKEODDS_RESULTS;
const startedIn = process.cwd();
const mayEndRunner = Boolean(process.env.FLAKEODDS_ENDS_AFTER_FAILURE);
const isSuite = Boolean(process.env.FLAKEODDS_SUITE);
const exit = process.exit.bind(process);

let hasFailed = false;
let isExplained = false;

/** Says that `flakeodds test` runs the user's whole suite, and must hear of every reason for which that fails. */
exports.isSuite = isSuite;

/**
 * @param {string | undefined} file
 * @returns {string} The path from the folder in which the runner started, which is the same in every checkout.
 */
exports.relative = (file) => (file ? path.relative(startedIn, file).split(path.sep).join('/') : '');

/**
 * @param {{stack?: string, message?: string, name?: string} | undefined} error
 * @returns {string} The error's message and then its stack, which may or may not start with that message.
 */
exports.describe = (error) => {
  const stack = String(error?.stack ?? '');
  const message = String(error?.message ?? error ?? '');
  return stack.includes(message) ? stack : `${message}\n${stack}`;
};

/**
 * @param {{
 *   class?: string, name?: string, scope?: string, file?: string, titles?: string[], status: string, failure?: string, ms?: number,
 *   runner?: string, type?: string, message?: string, retries?: number, recovered?: boolean, retried?: boolean
 * }} result
 */
exports.write = ({ ms, ...rest }) => {
  hasFailed ||= rest.status === 'failed';
  isExplained ||= hasFailed || rest.status === 'hook-failed' || rest.status === 'not-loaded';
  if (folder) {
    const result = { ...rest, nanoseconds: Math.round((ms ?? 0) * 1e6) };
    appendFileSync(path.join(folder, `node-${process.pid}.jsonl`), `${JSON.stringify(result)}\n`);
  }
};

/**
 * Tells of a failure that belongs to no test, such as a hook's.
 * @param {string} runner
 * @param {string} file
 * @param {string} name
 * @param {{stack?: string, message?: string} | undefined} [error]
 */
exports.writeHook = (runner, file, name, error) => {
  if (isSuite) {
    exports.write({ runner, class: file, name, file, status: 'hook-failed', failure: exports.describe(error) });
  }
};

/**
 * Tells of a failure in advance, since a process that is killed cannot.
 * @param {string} runner
 * @param {string} file
 * @returns {(code: number, isOver: boolean) => void} Takes that back, if the process ends well or only because of a failure that it has told of.
 */
exports.presumeCrash = (runner, file) => {
  if (!folder || !isSuite) {
    return () => {};
  }
  const note = path.join(folder, `node-${process.pid}-crash.jsonl`);
  const failure = 'Its process crashed, timed out or failed outside any test.';
  appendFileSync(note, `${JSON.stringify({ runner, class: file, name: 'the process of the file', file, status: 'hook-failed', failure })}\n`);
  return (code, isOver) => {
    if (code === 0 || (code === 1 && isOver && isExplained)) {
      rmSync(note, { force: true });
    }
  };
};

/** Says that the tests are over. One that failed has often left a server open, which would keep the runner from ending. */
exports.finish = () => {
  const msForReports = 1000;
  if (hasFailed && mayEndRunner) {
    setTimeout(() => exit(1), msForReports).unref();
  }
};
