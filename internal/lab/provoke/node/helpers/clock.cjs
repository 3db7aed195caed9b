// Counts the project's readings of the wall clock, and makes a second or a day end between two of them.
'use strict';

const { intercept } = require('./intercept.cjs');
const { plan, note } = require('./plan.cjs');
const { asReading } = require('./readings.cjs');
const { belongsToRunner, caller } = require('./stack.cjs');

// The originals are taken at the start, because we and the test replace them.
const RealDate = Date;
const realNow = Date.now;

const maxNotedReadings = 50;

let readings = 0;
// The boundary is chosen at the project's first reading, and is 0 until then.
let boundary = 0;
let isStanding = true;
// These are real times: that of the last reading while the clock stood, and that at which the project's next timer is due.
let stoodAt = 0;
let timerDueAt = Infinity;

function nextBoundary() {
  const date = new RealDate();
  if (plan.clock_crosses === 'second') {
    return date.setMilliseconds(1000);
  }
  return plan.clock_crosses === 'midnight' ? date.setHours(24, 0, 0, 0) : date.setHours(24 + 11, 22, 33, 0);
}

/**
 * Tells the clock of a timer. It must not stand while one runs out, or a healthy test would find that no time has passed.
 * @param {unknown} ms
 */
function expectTimer(ms) {
  if (readings > 0) {
    timerDueAt = Math.min(timerDueAt, realNow() + (Number(ms) || 0) - 1);
  }
}

function countReading() {
  readings++;
  if (readings <= maxNotedReadings) {
    note({ clock_readings: readings });
  }
}

/** Returns the time that the caller is to see. Tools see the real one, so that their timeouts and durations hold. */
function read() {
  const now = realNow();
  const isCounting = plan.surveys && readings < maxNotedReadings;
  if (!(isCounting || plan.clock_crosses) || !belongsToRunner()) {
    return now;
  }

  const { frames, isTool } = caller();
  const isProjects = frames.length > 0;
  if (isProjects) {
    countReading();
  }
  if (isTool || readings === 0 || !plan.clock_crosses) {
    return now;
  }

  boundary ||= nextBoundary();
  isStanding &&= readings <= plan.clock_after_reading && now < timerDueAt;
  if (!isStanding) {
    return boundary + (now - stoodAt);
  }
  if (isProjects) {
    stoodAt = now;
  }
  return boundary - 1;
}

const visitClock = asReading('Date');

const readAtSite = () => /** @type {number} */ (visitClock({ self: undefined, args: [], run: read }));

/** @param {typeof globalThis} global */
function watchDate(global) {
  const original = global.Date;
  intercept(original, 'now', readAtSite);

  const proxy = new Proxy(original, {
    apply: () => new original(readAtSite()).toString(),
    construct: (_, args, subclass) => Reflect.construct(original, args.length > 0 ? args : [readAtSite()], subclass),
  });
  original.prototype.constructor = proxy;
  Object.defineProperty(global, 'Date', { value: proxy, writable: true, configurable: true, enumerable: false });
}

module.exports = { expectTimer, watchDate };
