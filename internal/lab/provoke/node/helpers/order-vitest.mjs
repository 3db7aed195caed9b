// Makes vitest run the plan's files in the plan's order. order-vitest-runner.cjs orders the tests within each.
//
// This is a reporter that reports nothing. A reporter is handed the settings of every project once vitest has read them,
// so it can wrap them without a config file that would have to find and stand in for the user's.
import { realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const { fileStretches, isListing } = require('./order-plan.cjs');
const { projectPath } = require('./plan.cjs');

/**
 * @typedef {{isolate?: boolean, singleFork?: boolean, singleThread?: boolean}} PoolOptions
 * @typedef {{
 *   runner?: string, pool: string, isolate?: boolean, poolOptions?: Record<string, PoolOptions>,
 *   minWorkers?: number, maxWorkers?: number, sequence: {sequencer: new (vitest: object) => object}
 * }} Config
 * @typedef {{config: {server: {fs: {allow: string[]}}}}} ViteServer
 * @typedef {{config: Config, vite?: ViteServer, server?: ViteServer}} Project
 * @typedef {{0: Project, 1: string, project?: Project, moduleId?: string}} Spec A file to run. Up to vitest 2 it is a pair.
 * @typedef {{runTests(specs: Spec[], ...rest: unknown[]): Promise<void>}} Pool
 * @typedef {{config: Config, projects: Project[], distPath?: string}} Vitest
 */

const helpers = path.dirname(fileURLToPath(import.meta.url));

/** @param {Spec} spec */
const projectOf = (spec) => spec.project ?? spec[0];

/** @param {Spec} spec */
const fileOf = (spec) => projectPath(path.normalize(spec.moduleId ?? spec[1]));

/**
 * Writes a module that extends a project's own test runner, or vitest's. Vitest must load it, since the former may be TypeScript.
 * @param {Vitest} vitest
 * @param {Config} config
 * @param {number} index The project's number.
 * @returns {string} The module's path.
 */
function writeRunner(vitest, config, index) {
  // Vitest 1 does not know its own folder yet.
  const dist = vitest.distPath ?? path.join(realpathSync(process.argv[1]), '../dist');
  const { version } = require(path.join(dist, '../package.json'));

  let base = `import { TestRunner as Base } from 'vitest';`;
  if (config.runner) {
    base = `import Base from ${JSON.stringify(config.runner)};`;
  } else if (/^([0-3]\.|4\.0\.)/.test(version)) {
    base = `import { VitestTestRunner as Base } from ${JSON.stringify(path.join(dist, 'runners.js'))};`;
  }

  const file = path.join(helpers, `vitest-runner-${process.pid}-${index}.js`);
  const lines = [
    base,
    `import { createRequire } from 'node:module';`,
    `const { extend } = createRequire(${JSON.stringify(file)})('./order-vitest-runner.cjs');`,
    `export default extend(Base, '${process.pid} ${index}');`,
  ];
  writeFileSync(file, lines.join('\n'));
  return file;
}

/** @param {Config} config */
function keepToOneWorker(config) {
  config.minWorkers = 1;
  config.maxWorkers = 1;
  for (const options of Object.values(config.poolOptions ?? {})) {
    Object.assign(options ?? {}, { minForks: 1, maxForks: 1, minThreads: 1, maxThreads: 1 });
  }
}

/** @param {Project} project */
function filesShareWorker({ config }) {
  const options = config.poolOptions?.[config.pool];
  return Boolean(config.isolate === false || options?.isolate === false || options?.singleFork || options?.singleThread);
}

/**
 * A pool groups the files that it is given by their project and environment, which would spoil their order.
 * So it is given one at a time, unless they are meant to share a worker.
 * @param {Spec[]} specs
 * @returns {Spec[][]}
 */
function batchesOf(specs) {
  const ordered = fileStretches().flatMap(([first]) => specs.filter((spec) => fileOf(spec) === first.file));
  /** @type {Spec[][]} */
  const batches = [];
  for (const [i, spec] of ordered.entries()) {
    const project = projectOf(spec);
    const joinsLast = i > 0 && projectOf(ordered[i - 1]) === project && filesShareWorker(project);
    if (!joinsLast) {
      batches.push([]);
    }
    batches[batches.length - 1].push(spec);
  }
  return batches;
}

/**
 * @param {Pool} pool
 * @returns {Pool}
 */
const inOrder = (pool) => ({
  ...pool,
  async runTests(specs, ...rest) {
    for (const batch of batchesOf(specs)) {
      await pool.runTests(batch, ...rest);
    }
  },
});

/** @param {Vitest} vitest */
function orderFiles(vitest) {
  for (const { config } of [vitest, ...vitest.projects]) {
    keepToOneWorker(config);
  }

  const { sequence } = vitest.config;
  sequence.sequencer = class extends sequence.sequencer {
    /** @param {Spec[]} specs */
    async sort(specs) {
      return specs;
    }
  };

  // Vitest makes its pool only as the run starts.
  /** @type {Pool | undefined} */
  let pool;
  Object.defineProperty(vitest, 'pool', {
    get: () => pool,
    set(/** @type {Pool | undefined} */ made) {
      pool = made && inOrder(made);
    },
  });
}

export default class Reporter {
  /** @param {Vitest} vitest */
  onInit(vitest) {
    for (const [index, project] of vitest.projects.entries()) {
      project.config.runner = writeRunner(vitest, project.config, index);
      // For an environment such as jsdom, vite loads only the files of folders that it is allowed to serve.
      (project.vite ?? project.server)?.config.server.fs.allow.push(helpers);
    }
    if (!isListing) {
      orderFiles(vitest);
    }
  }
}
