// A reporter for vitest.
import { createRequire } from 'node:module';

const { describe, relative, write, writeHook } = createRequire(import.meta.url)('./results.cjs');

/**
 * @typedef {{state: string, duration?: number, retryCount?: number, errors?: Error[]}} Result
 * @typedef {{name: string, filepath?: string, fails?: boolean, result?: Result, tasks?: Task[]}} Task
 */

/** @param {Task} test */
function statusOf({ result, fails }) {
  if (result?.state === 'fail' || (result?.retryCount ?? 0) > 0) {
    return 'failed';
  }
  if (result?.state !== 'pass') {
    return 'skipped';
  }
  return fails ? 'xfailed' : 'passed';
}

/**
 * @param {Task} block
 * @param {string} file
 * @param {string[]} blockTitles
 */
function writeTests(block, file, blockTitles) {
  if (block.result?.errors?.length && block.tasks?.length) {
    writeHook('vitest', file, blockTitles.join(' > ') || file, block.result.errors[0]);
  }
  for (const task of block.tasks ?? []) {
    const titles = [...blockTitles, task.name];
    if (task.tasks) {
      writeTests(task, file, titles);
    } else {
      const error = task.result?.errors?.[0];
      const failure = { failure: describe(error), type: error?.name, message: error?.message };
      const retries = task.result?.retryCount ?? 0;
      const outcome = { status: statusOf(task), retries, recovered: retries > 0 && task.result?.state === 'pass' };
      write({ runner: 'vitest', class: file, name: titles.join(' > '), file, titles, ...outcome, ...failure, ms: task.result?.duration });
    }
  }
}

export default class Reporter {
  written = false;

  /**
   * Vitest 3 and later call this.
   * @param {{task: Task}[]} modules
   * @param {Error[]} [unhandled]
   */
  onTestRunEnd(modules, unhandled) {
    const files = modules.map((module) => module.task);
    this.onFinished(files, unhandled);
  }

  /**
   * Vitest 3 and earlier call this.
   * @param {Task[]} files
   * @param {Error[]} [unhandled]
   */
  onFinished(files, unhandled) {
    if (this.written) {
      return;
    }
    this.written = true;
    if (unhandled?.length) {
      writeHook('vitest', '', 'an unhandled error', unhandled[0]);
    }
    for (const task of files) {
      const file = relative(task.filepath);
      if (task.result?.state === 'fail' && !task.tasks?.length) {
        write({ runner: 'vitest', file, status: 'not-loaded' });
      }
      writeTests(task, file, []);
    }
  }
}
