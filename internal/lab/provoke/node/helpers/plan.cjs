// Reads the plan of a trial, and writes notes on it. Package adapter describes both.
'use strict';

// The functions are taken at the start, because a test or another helper may replace them.
const { existsSync, openSync, readFileSync, realpathSync, writeSync } = require('node:fs');
const path = require('node:path');

/**
 * @typedef {{name: string, class: string, scope: string, file: string, titles: string[]}} Test
 * @typedef {'before' | 'after' | 'late'} Point
 * @typedef {{file: string, line: number, point: Point}} Site
 * @typedef {Site & {ms: number, times: number}} Delay
 * @typedef {Test & {status: string, failure: string, ms: number}} Try
 * @typedef {{
 *   roots: string[], notes: string, test: Test, after: Test[], surveys: boolean, random_seed: number,
 *   clock_crosses: '' | 'second' | 'midnight' | 'far-second', clock_after_reading: number, delays: Delay[]
 * }} Plan
 * @typedef {{site?: Site, try?: Try, clock_readings?: number, uses_random?: boolean, file_start?: string[]}} Note
 */

/** @type {Plan} */
const plan = JSON.parse(readFileSync(process.env.FLAKEODDS_PLAN ?? '', 'utf8'));

// Node resolves symbolic links in the paths of its modules.
const roots = [...new Set(plan.roots.flatMap((root) => (existsSync(root) ? [root, realpathSync(root)] : [])))];

const notes = openSync(plan.notes, 'a');

/** @param {Note} entry */
function note(entry) {
  writeSync(notes, `${JSON.stringify(entry)}\n`);
}

/**
 * @param {string} file An absolute path.
 * @returns {string} The path from the top of the checkout, with forward slashes, or '' if the file is not the project's own.
 */
function projectPath(file) {
  const root = roots.find((folder) => file.startsWith(folder + path.sep));
  const parts = root ? file.slice(root.length + 1).split(path.sep) : [];
  return parts.includes('node_modules') ? '' : parts.join('/');
}

module.exports = { plan, note, projectPath };
