// Extends vitest's test runner, in a worker, so that each start of a file runs the plan's next stretch of that file.
//
// Vitest finds a task's function and hooks by the task's identity, so tasks cannot be copied. Instead a block lists a task
// once for each of its steps, and the task is cleared as each step starts.
'use strict';

const path = require('node:path');
const { arrange, isListing, noteSkipped, noteTry, runsOf, startFile } = require('./order-plan.cjs');

/**
 * A test, or a block if it has tasks. A file is a block that has a path.
 * @typedef {{
 *   name: string, mode: string, tasks?: Task[], suite?: Task, filepath?: string,
 *   concurrent?: boolean, shuffle?: boolean, retry?: number, repeats?: number,
 *   result?: {state: string, duration?: number, errors?: Error[]}
 * }} Task
 * @typedef {{testNamePattern?: RegExp, sequence: {shuffle?: boolean}}} Config
 * @typedef {{
 *   config: Config,
 *   importFile(file: string, source: string): unknown,
 *   extendTaskContext?(context: {task: Task}): object,
 *   onBeforeRunSuite?(block: Task): unknown, onAfterRunSuite?(block: Task): unknown,
 *   onBeforeRunTask?(test: Task): unknown, onAfterRunTask?(test: Task): unknown
 * }} Runner
 * @typedef {{
 *   __vitest_worker__: {
 *     moduleCache?: Map<string, object>,
 *     evaluatedModules?: {getModuleById(id: string): object | undefined, invalidateModule(module: object): void}
 *   }
 * }} WorkerGlobals
 * @typedef {{getState(): {snapshotState?: {_counters?: Map<string, number>}}}} Expect
 * @typedef {import('./order-plan.cjs').Declared<Task, Task>} Declared
 * @typedef {import('./order-plan.cjs').Run<Task>} Run
 * @typedef {import('./order-plan.cjs').Step<Task, Task>} Step
 */

/**
 * @param {string} file
 * @param {Task} block
 * @param {Task[]} blocks The blocks from below the file down to this one.
 * @returns {Declared[]}
 */
function testsOf(file, block, blocks) {
  return (block.tasks ?? []).flatMap((task) => {
    if (task.tasks) {
      return testsOf(file, task, [...blocks, task]);
    }
    return [{ file, titles: [...blocks, task].map(({ name }) => name), blocks, test: task }];
  });
}

/** @param {Task} task */
function clear(task) {
  Object.assign(task, { mode: 'run', result: undefined, concurrent: false, shuffle: false, retry: 0, repeats: 0 });
}

/** @param {Step} step */
const taskOf = (step) => ('block' in step ? step.block : step.test);

/**
 * A worker that keeps its modules from file to file would not declare a file's tests a second time.
 * @param {string} file
 */
function forgetModule(file) {
  const { evaluatedModules, moduleCache } = /** @type {WorkerGlobals} */ (/** @type {unknown} */ (globalThis)).__vitest_worker__;
  const loaded = evaluatedModules?.getModuleById(file);
  if (loaded) {
    evaluatedModules?.invalidateModule(loaded);
  } else if (!evaluatedModules) {
    moduleCache?.delete(file);
  }
}

/** Older versions number a test's snapshots across all its runs, and each run must start at the first. */
function restartSnapshots() {
  const globals = /** @type {Record<symbol, Expect | undefined>} */ (globalThis);
  globals[Symbol.for('expect-global')]?.getState().snapshotState?._counters?.clear();
}

/** Follows the steps of one file, as vitest starts and ends its tasks. */
class Walk {
  /**
   * The blocks that are running, each with its declared tasks and the steps that have not started.
   * @type {{declared?: Task[], steps: Step[]}[]}
   */
  open = [];
  /**
   * The run that has started and is not noted yet.
   * @type {Run | undefined}
   */
  run;

  /** @param {Step[]} steps */
  constructor(steps) {
    this.steps = steps;
  }

  /** Vitest does not tell of the end of a test that skips itself, so that shows only as the next task starts or ends. */
  noteSkip() {
    if (this.run) {
      noteTry(this.run.planned, 'skipped', undefined);
    }
    this.run = undefined;
  }

  /** @returns {Step | undefined} */
  nextStep() {
    this.noteSkip();
    return this.open[this.open.length - 1]?.steps.shift();
  }

  /** @param {Task} block */
  startBlock(block) {
    const step = this.nextStep();
    const steps = step && 'block' in step ? step.steps : this.steps;
    this.open.push({ declared: block.tasks, steps: [...steps] });

    block.tasks = steps.map(taskOf);
    [block, ...block.tasks].forEach(clear);
  }

  /** @param {Task} block */
  endBlock(block) {
    this.noteSkip();
    const ended = this.open.pop();
    block.tasks = ended?.declared;
    // Steps are left if the block's beforeAll has failed.
    for (const { planned } of runsOf(ended?.steps ?? [])) {
      noteTry(planned, 'failed', block.result?.errors?.[0]);
    }
  }

  /** @param {Task} test */
  startTest(test) {
    this.run = /** @type {Run} */ (this.nextStep());
    clear(test);
    restartSnapshots();
  }

  /** @param {Task} test */
  endTest({ result }) {
    if (this.run) {
      noteTry(this.run.planned, result?.state === 'pass' ? 'passed' : 'failed', result?.errors?.[0], result?.duration);
    }
    this.run = undefined;
  }
}

/**
 * @param {new (config: Config) => Runner} Base
 * @param {string} project What tells this project apart from another that runs the same files.
 */
const following = (Base, project) =>
  class extends Base {
    /** @type {Walk | undefined} */
    walk;

    /**
     * @param {string} file
     * @param {string} source
     */
    importFile(file, source) {
      if (source === 'collect') {
        forgetModule(file);
      }
      return super.importFile(file, source);
    }

    /** @param {Task} block */
    onBeforeRunSuite(block) {
      if (block.filepath) {
        const file = path.normalize(block.filepath);
        const steps = arrange(startFile(file, project), testsOf(file, block, []));
        // A file that did not load has no steps, and keeps its error.
        this.walk = steps.length > 0 ? new Walk(steps) : undefined;
        this.config.sequence.shuffle = false;
      }
      this.walk?.startBlock(block);
      return super.onBeforeRunSuite?.(block);
    }

    /** @param {Task} block */
    onAfterRunSuite(block) {
      this.walk?.endBlock(block);
      return super.onAfterRunSuite?.(block);
    }

    /** @param {Task} test */
    onBeforeRunTask(test) {
      this.walk?.startTest(test);
      return super.onBeforeRunTask?.(test);
    }

    /** @param {Task} test */
    onAfterRunTask(test) {
      this.walk?.endTest(test);
      return super.onAfterRunTask?.(test);
    }
  };

/** @param {new (config: Config) => Runner} Base */
const listing = (Base) =>
  class extends Base {
    /** @param {Config} config */
    constructor(config) {
      super(config);
      // The listing's filter would make every test look skipped, so each file is skipped as it starts instead.
      config.testNamePattern = undefined;
    }

    /** @param {Task} file */
    onBeforeRunSuite(file) {
      const declared = testsOf(path.normalize(file.filepath ?? ''), file, []);
      declared.filter(({ blocks, test }) => [...blocks, test].some(({ mode }) => mode !== 'run')).forEach(noteSkipped);
      file.mode = 'skip';
      return super.onBeforeRunSuite?.(file);
    }
  };

/**
 * @param {new (config: Config) => Runner} Base
 * @param {string} project
 */
exports.extend = (Base, project) =>
  class extends (isListing ? listing(Base) : following(Base, project)) {
    /**
     * Vitest calls this as it collects each test, before a `.only` has made it skip the others.
     * @param {{task: Task}} context
     */
    extendTaskContext(context) {
      for (let /** @type {Task | undefined} */ task = context.task; task; task = task.suite) {
        if (task.mode === 'only') {
          task.mode = 'run';
        }
      }
      return super.extendTaskContext?.(context) ?? context;
    }
  };
