// A reporter for vitest.
import { createRequire } from 'node:module';

const { describe, relative, write } = createRequire(import.meta.url)('./results.cjs');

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
  for (const task of block.tasks ?? []) {
    const titles = [...blockTitles, task.name];
    if (task.tasks) {
      writeTests(task, file, titles);
    } else {
      const failure = describe(task.result?.errors?.[0]);
      write({ class: file, name: titles.join(' > '), file, titles, status: statusOf(task), failure, ms: task.result?.duration });
    }
  }
}

export default class Reporter {
  written = false;

  /**
   * Vitest 3 and later call this.
   * @param {{task: Task}[]} modules
   */
  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }

  /**
   * Vitest 3 and earlier call this.
   * @param {Task[]} files
   */
  onFinished(files) {
    if (this.written) {
      return;
    }
    this.written = true;
    for (const task of files) {
      const file = relative(task.filepath);
      if (task.result?.state === 'fail' && !task.tasks?.length) {
        write({ file, status: 'not-loaded' });
      }
      writeTests(task, file, []);
    }
  }
}
