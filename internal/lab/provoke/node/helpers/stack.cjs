// Tells from the stack on whose behalf a call is made, and at which lines of the project.
'use strict';

const { existsSync, realpathSync } = require('node:fs');
const { findSourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { plan, projectPath } = require('./plan.cjs');

/**
 * @typedef {NodeJS.CallSite & {isAsync?: () => boolean}} Frame
 * @typedef {{file: string, line: number}} Line
 */

// The project's frame may lie below a library's and Node's own.
const maxFrames = 50;

// Tools are the runners, the compilers and the loaders. What they do is not the test's doing, even if the test called them.
const toolPackages = [
  '(ts-)?mocha',
  'jest(-(circus|cli|haste-map|jasmine2|resolve|runner|runtime|snapshot|util|worker))?|@jest',
  'vitest|@vitest/(?!spy)[^/]+|vite|vite-node|tinypool',
  '@babel/(core|register)|babel-(core|register)|ts-node|tsx|typescript|esbuild|@swc|nyc',
  'source-map(-support)?|@cspotcode|@jridgewell',
];
const toolFile = new RegExp(`/node_modules/(${toolPackages.join('|')})/|^node:internal/(test_runner|modules|console)/`);

/** @param {string} name A path or a URL. */
const asPath = (name) => (name.startsWith('file://') ? fileURLToPath(name) : name);

/** @type {Map<string, {own: string, isTool: boolean, library: string}>} */
const files = new Map();

/**
 * @param {Frame} frame
 * @returns The file's path in the project or else '', whether it is a tool's, and the package that holds it or else ''.
 */
function fileOf(frame) {
  const name = frame.getFileName() ?? '';
  let file = files.get(name);
  if (!file) {
    const slashed = name.replaceAll('\\', '/');
    const library = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(slashed)?.[1] ?? '';
    file = { own: projectPath(path.normalize(asPath(name))), isTool: toolFile.test(slashed), library };
    files.set(name, file);
  }
  return file;
}

/**
 * @param {number} limit
 * @param {(...args: never[]) => unknown} above The frames start at the caller of this function.
 * @returns {Frame[]} There are none while a stack is being formatted.
 */
function capture(limit, above) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = limit;
  try {
    const holder = { stack: undefined };
    Error.captureStackTrace(holder, above);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * Finds out who makes the current call. A library that the project called acts for the project.
 * @returns {{frames: Frame[], isTool: boolean}} The frames are the project's, from the innermost. A tool's call has none.
 */
function caller() {
  const stack = capture(maxFrames, caller).filter((frame) => !frame.isAsync?.());
  const toolAt = stack.findIndex((frame) => fileOf(frame).isTool);
  const frames = stack.slice(0, toolAt < 0 ? stack.length : toolAt).filter((frame) => fileOf(frame).own);
  return { frames, isTool: frames.length === 0 && (toolAt >= 0 || stack.length === 0) };
}

/** @type {WeakRef<typeof globalThis> | undefined} */
let sandbox;

/** @param {typeof globalThis} global */
function addSandbox(global) {
  sandbox = new WeakRef(global);
}

/**
 * @param {Frame} frame
 * @returns {{name: string, line: number} | undefined} The place in the source, by whatever applies source maps to stacks.
 */
function sourceOf(frame) {
  const format = sandbox?.deref()?.Error.prepareStackTrace ?? Error.prepareStackTrace;
  if (format) {
    const text = String(format(new Error(), [frame]));
    const match = /^\s*at (?:.*? \()?((?:file:|\/|\w:).*):(\d+):\d+\)?$/m.exec(text);
    return match ? { name: match[1], line: Number(match[2]) } : undefined;
  }

  const map = findSourceMap(frame.getFileName() ?? '');
  const entry = map?.findEntry((frame.getLineNumber() ?? 1) - 1, (frame.getColumnNumber() ?? 1) - 1);
  return entry?.originalSource ? { name: entry.originalSource, line: entry.originalLine + 1 } : undefined;
}

/** @type {Map<string, Line>} */
const lines = new Map();

/**
 * @param {Frame} frame One of the project's.
 * @returns {Line} Its line as the user wrote it.
 */
function lineOf(frame) {
  const key = `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
  let line = lines.get(key);
  if (!line) {
    const source = sourceOf(frame);
    const file = source && projectPath(path.normalize(asPath(source.name)));
    line = file ? { file, line: source.line } : { file: fileOf(frame).own, line: frame.getLineNumber() ?? 0 };
    lines.set(key, line);
  }
  return line;
}

/** @type {boolean | undefined} */
let isTheRunners;

/** Reports whether this process or thread is the runner's, and not one in which the test runs a script of the project. */
function belongsToRunner() {
  if (isTheRunners === undefined) {
    // A thread learns its script only after the helpers have been loaded.
    const script = process.argv[1] ?? '';
    const own = projectPath(existsSync(script) ? realpathSync(script) : script);
    isTheRunners = path.isAbsolute(script) && (own === '' || own === plan.test.file);
  }
  return isTheRunners;
}

module.exports = { addSandbox, belongsToRunner, caller, capture, fileOf, lineOf };
