// Turns a plan's sequence of tests into steps that a runner can follow. The helpers of all the runners share it.
//
// A stretch is a series of consecutive runs in one block or file. The block's own hooks run once around each stretch.
'use strict';

const { readFileSync } = require('node:fs');
const { plan, note, projectPath } = require('./plan.cjs');

/** @typedef {import('./plan.cjs').Test} Planned */

/**
 * A test as its file declares it. Its file's path is absolute, and its blocks start with the outermost.
 * @template Test, Block
 * @typedef {{file: string, titles: string[], blocks: Block[], test: Test}} Declared
 */

/**
 * @template Test
 * @typedef {{test: Test, planned: Planned}} Run
 */

/**
 * @template Test, Block
 * @typedef {{block: Block, steps: Step<Test, Block>[]}} Stretch
 */

/**
 * @template Test, Block
 * @typedef {Run<Test> | Stretch<Test, Block>} Step
 */

const sequence = [...plan.after, plan.test];

// Under a plan with no other tests, the runner lists its tests, and its helper only notes which of them are skipped.
const isListing = plan.after.length === 0;

/**
 * @template Test, Block
 * @param {Planned[]} wanted
 * @param {Declared<Test, Block>[]} declared
 * @returns {Step<Test, Block>[]} The steps that run the wanted tests in order. Namesakes all run, as under a runner's filter.
 */
function arrange(wanted, declared) {
  /** @type {Map<string, Declared<Test, Block>[]>} */
  const byName = new Map();
  for (const one of declared) {
    const name = `${projectPath(one.file)}\n${one.titles.join(' ')}`;
    byName.set(name, [...(byName.get(name) ?? []), one]);
  }

  /** @type {Step<Test, Block>[]} */
  const steps = [];
  for (const planned of wanted) {
    for (const { blocks, test } of byName.get(`${planned.file}\n${planned.titles.join(' ')}`) ?? []) {
      blocks.reduce(enter, steps).push({ test, planned });
    }
  }
  return steps;
}

/**
 * @template Test, Block
 * @param {Step<Test, Block>[]} steps
 * @param {Block} block
 * @returns {Step<Test, Block>[]} The steps of the block's stretch at the end of some steps, which is added if there is none.
 */
function enter(steps, block) {
  const last = steps[steps.length - 1];
  if (last && 'block' in last && last.block === block) {
    return last.steps;
  }
  /** @type {Step<Test, Block>[]} */
  const inner = [];
  steps.push({ block, steps: inner });
  return inner;
}

/**
 * @template Test, Block
 * @param {Step<Test, Block>[]} steps
 * @returns {Run<Test>[]}
 */
const runsOf = (steps) => steps.flatMap((step) => ('block' in step ? runsOf(step.steps) : [step]));

/** @returns {Planned[][]} The plan's tests, split wherever the file changes. */
function fileStretches() {
  /** @type {Planned[][]} */
  const stretches = [];
  for (const [i, planned] of sequence.entries()) {
    if (planned.file !== sequence[i - 1]?.file) {
      stretches.push([]);
    }
    stretches[stretches.length - 1].push(planned);
  }
  return stretches;
}

/**
 * Gives the tests that are due as a file starts. Each start may be in a new process, so the starts are counted in the notes.
 * @param {string} file An absolute path.
 * @param {string} project What tells the project apart from another that runs the same file.
 * @returns {Planned[]}
 */
function startFile(file, project) {
  const inProject = projectPath(file);
  const entry = { file_start: [inProject, project] };
  const earlierStarts = readFileSync(plan.notes, 'utf8').split(JSON.stringify(entry)).length - 1;
  note(entry);
  return fileStretches().filter((stretch) => stretch[0].file === inProject)[earlierStarts] ?? [];
}

/**
 * @param {Planned} planned
 * @param {string} status
 * @param {{stack?: string, message?: string} | undefined} error
 * @param {number} [ms]
 */
function noteTry(planned, status, error, ms = 0) {
  const stack = String(error?.stack ?? '');
  const message = String(error?.message ?? error ?? '');
  note({ try: { ...planned, status, failure: stack.includes(message) ? stack : `${message}\n${stack}`, ms } });
}

/** @param {{file: string, titles: string[]}} declared A test that a real run would skip. */
function noteSkipped({ file, titles }) {
  noteTry({ name: '', class: '', scope: '', file: projectPath(file), titles }, 'skipped', undefined);
}

module.exports = { arrange, fileStretches, isListing, noteSkipped, noteTry, runsOf, sequence, startFile };
