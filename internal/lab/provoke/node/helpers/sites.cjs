// Decides what happens as the project visits a site: a survey records the visit, and a plan may delay it.
'use strict';

const { openSync, writeSync } = require('node:fs');
const path = require('node:path');
const { threadId } = require('node:worker_threads');
const { plan, note } = require('./plan.cjs');
const { caller, lineOf } = require('./stack.cjs');

// The functions are taken at the start, because fake timers replace them.
const { nextTick } = process;
const { queueMicrotask } = globalThis;

/**
 * @typedef {import('./plan.cjs').Delay} Delay
 * @typedef {import('./plan.cjs').Point} Point
 * @typedef {import('./intercept.cjs').Call} Call
 * @typedef {import('./stack.cjs').Frame} Frame
 * @typedef {import('./stack.cjs').Line} Line
 * @typedef {'timer' | 'fired' | 'io' | 'connect' | 'clock' | 'other'} Kind The file sites.go explains each kind.
 * @typedef {{frames: Frame[], lines: Line[], turn: string}} Visit
 */

// Looking at the stack is slow, so an operation in a hot loop is left alone after this many visits.
const maxVisits = 5000;
// A survey records this many visits that come by the same lines.
const maxRepeats = 5;

const neverChanges = new Int32Array(new SharedArrayBuffer(4));

/** @param {number} ms How long the whole thread stands still, as it would on a busy machine. */
function block(ms) {
  if (ms > 0) {
    Atomics.wait(neverChanges, 0, 0, ms);
  }
}

/** @type {Map<Delay, number>} */
const timesLeft = new Map(plan.delays.map((delay) => [delay, delay.times]));

/**
 * Uses up one of the times of each delay that a visit meets. A site may be any line on the stack, so that the
 * callers of a shared function can be told apart.
 * @param {Visit} visit
 * @param {Point} point
 * @returns {number} The milliseconds by which to delay.
 */
function takeDelay(visit, point) {
  let ms = 0;
  for (const [delay, left] of timesLeft) {
    const isHere = visit.lines.some(({ file, line }) => file === delay.file && line === delay.line);
    if (left > 0 && delay.point === point && isHere) {
      if (left === delay.times) {
        note({ site: { file: delay.file, line: delay.line, point } });
      }
      timesLeft.set(delay, left - 1);
      ms += delay.ms;
    }
  }
  return ms;
}

let turn = 0;
let isInTurn = false;

/** Returns a name for the current stretch of code, which ends when the event loop goes on. */
function currentTurn() {
  if (!isInTurn) {
    isInTurn = true;
    turn++;
    // A tick that a microtask asks for comes after all other microtasks.
    queueMicrotask(() =>
      nextTick(() => {
        isInTurn = false;
      }),
    );
  }
  return `${process.pid}.${threadId}.${turn}`;
}

const surveyFile = plan.surveys ? openSync(path.join(__dirname, 'visits.jsonl'), 'a') : undefined;

/** @type {Map<string, number>} */
const repeats = new Map();

/**
 * @param {Visit} visit
 * @param {Kind} kind
 */
function record({ frames, lines }, kind) {
  if (surveyFile === undefined) {
    return;
  }
  const key = JSON.stringify([kind, lines]);
  const count = (repeats.get(key) ?? 0) + 1;
  repeats.set(key, count);
  if (count <= maxRepeats) {
    const stack = lines.map((line, i) => ({ ...line, function: frames[i].getFunctionName() ?? '' }));
    writeSync(surveyFile, `${JSON.stringify({ kind, turn: currentTurn(), stack })}\n`);
  }
}

let isInOperation = false;

/**
 * Runs a function whose inner operations are no sites, since they are steps of one that is.
 * @template T
 * @param {() => T} run
 * @returns {T}
 */
function unwatched(run) {
  const wasInOperation = isInOperation;
  isInOperation = true;
  try {
    return run();
  } finally {
    isInOperation = wasInOperation;
  }
}

/**
 * Returns a handler for `intercept` that makes each of the project's calls a site.
 * @param {Kind} kind
 * @param {(call: Call, visit: Visit) => unknown} [start] It makes the call, and applies the point `late` if there is one.
 * @returns {(call: Call) => unknown}
 */
function asSite(kind, start = (call) => call.run()) {
  let visits = 0;
  return (call) => {
    const frames = isInOperation || visits >= maxVisits ? [] : caller().frames;
    if (frames.length === 0) {
      return call.run();
    }
    visits++;

    return unwatched(() => {
      const visit = { frames, lines: frames.map(lineOf), turn: currentTurn() };
      record(visit, kind);
      block(takeDelay(visit, 'before'));
      const result = start(call, visit);
      block(takeDelay(visit, 'after'));
      return result;
    });
  };
}

module.exports = { asSite, block, currentTurn, record, takeDelay, unwatched };
