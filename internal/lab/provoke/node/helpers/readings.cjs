// Makes sites of the project's readings of any clock.
//
// Node counts a timer in whole milliseconds, so a test that times a wait of 100 ms now and then finds 99. That is what
// `late` does at a reading: the reading comes late against the timer that is set in the same turn. It is by 1 ms
// whatever the plan says, since Node allows no more.
'use strict';

const { asSite, currentTurn, takeDelay } = require('./sites.cjs');

/** @typedef {import('./intercept.cjs').Call} Call */

// The clock runs on after this many readings, so that a loop that waits for it ends.
const maxShortReadings = 20;

/**
 * The project's last reading, if that was late. Once its timer has fired, `short` says what the clock shows in that turn.
 * @type {{clock: string, value: number, turn: string, short?: {value: number, turn: string, readings: number}} | undefined}
 */
let late;

/**
 * Tells the clocks that a timer fires.
 * @param {string} turn The turn in which the timer was set.
 * @param {number} ms
 */
function noteFiring(turn, ms) {
  if (late?.turn === turn && ms >= 1) {
    late.short = { value: late.value + Math.trunc(ms) - 1, turn: currentTurn(), readings: 0 };
  }
}

/**
 * @param {string} clock The clock's name. It must count milliseconds.
 * @returns {(call: Call) => unknown} A handler for `intercept`.
 */
function asReading(clock) {
  return asSite('clock', (call, visit) => {
    const value = Number(call.run());
    const short = late?.clock === clock ? late.short : undefined;
    if (short && short.turn === currentTurn() && short.readings < maxShortReadings) {
      short.readings++;
      return Math.min(value, short.value);
    }

    late = takeDelay(visit, 'late') > 0 ? { clock, value, turn: currentTurn() } : undefined;
    return value;
  });
}

module.exports = { asReading, noteFiring };
