// Makes sites of Node's timers and of its operations that end later.
'use strict';

const { ChildProcess } = require('node:child_process');
const crypto = require('node:crypto');
const dns = require('node:dns');
const fs = require('node:fs');
const net = require('node:net');
const timers = require('node:timers');
const timerPromises = require('node:timers/promises');
const { MessagePort, Worker } = require('node:worker_threads');
const zlib = require('node:zlib');
const { expectTimer } = require('./clock.cjs');
const { intercept } = require('./intercept.cjs');
const { asReading, noteFiring } = require('./readings.cjs');
const { asSite, block, record, takeDelay, unwatched } = require('./sites.cjs');
const { watchSockets } = require('./sockets.cjs');

// The functions are taken at the start, because we and the test replace them.
const { setTimeout } = timers;
const { kill } = process;

/**
 * @typedef {import('./intercept.cjs').Call} Call
 * @typedef {import('./sites.cjs').Visit} Visit
 */

/**
 * A late timer holds the thread up as it fires. A longer timeout would let it be overtaken by a timer that is due
 * after it, which Node never allows, and tests rightly rely on that.
 * @param {Visit} visit
 * @param {unknown} [ms] The timer's length.
 */
function fire(visit, ms) {
  record(visit, 'fired');
  noteFiring(visit.turn, Number(ms));
  block(takeDelay(visit, 'late'));
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startTimer(call, visit) {
  expectTimer(call.args[1]);
  intercept(call.args, '0', (callback) => {
    fire(visit, call.args[1]);
    return callback.run();
  });
  return call.run();
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startTimerPromise(call, visit) {
  expectTimer(call.args[0]);
  const promise = /** @type {Promise<unknown>} */ (call.run());
  // This reaction comes before the caller's, and adds no step to the caller's chain.
  promise.then(
    () => fire(visit, call.args[0]),
    () => {},
  );
  return promise;
}

/** @type {WeakMap<object, Visit>} */
const socketTimers = new WeakMap();

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startSocketTimer(call, visit) {
  socketTimers.set(Object(call.self), visit);
  return call.run();
}

/** @param {Call} call */
function fireSocketTimer(call) {
  const visit = socketTimers.get(Object(call.self));
  if (visit) {
    fire(visit);
  }
  return call.run();
}

function watchTimers() {
  for (const owner of [globalThis, timers]) {
    intercept(owner, 'setTimeout', asSite('timer', startTimer));
    intercept(owner, 'setInterval', asSite('timer', startTimer));
    intercept(owner, 'setImmediate', asSite('other'));
  }
  intercept(timerPromises, 'setTimeout', asSite('timer', startTimerPromise));
  intercept(Object.getPrototypeOf(timerPromises.scheduler), 'wait', asSite('timer', startTimerPromise));
  intercept(timerPromises, 'setImmediate', asSite('other'));
  intercept(net.Socket.prototype, 'setTimeout', asSite('timer', startSocketTimer));
  intercept(net.Socket.prototype, '_onTimeout', fireSocketTimer);

  intercept(Object.getPrototypeOf(performance), 'now', asReading('performance'));
  intercept(process.hrtime, 'bigint', asSite('other'));
  intercept(process, 'hrtime', asSite('other'));
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startWithCallback(call, visit) {
  const ms = takeDelay(visit, 'late');
  if (ms === 0) {
    return call.run();
  }
  setTimeout(() => unwatched(call.run), ms);
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startWithPromise(call, visit) {
  const ms = takeDelay(visit, 'late');
  if (ms === 0) {
    return call.run();
  }
  return new Promise((resolve) => setTimeout(resolve, ms)).then(() => unwatched(call.run));
}

/**
 * A stream opens its file in _construct, and keeps its writes in order until then.
 * @param {Call} call
 * @param {Visit} visit
 */
function startFileStream(call, visit) {
  const stream = /** @type {fs.WriteStream} */ (call.run());
  const ms = takeDelay(visit, 'late');
  if (ms > 0) {
    intercept(stream, '_construct', (open) => setTimeout(open.run, ms));
  }
  return stream;
}

/**
 * The caller needs the child at once, so a late one is started and then stopped for a while.
 * @param {Call} call
 * @param {Visit} visit
 */
function startChild(call, visit) {
  const result = call.run();
  const child = /** @type {ChildProcess} */ (call.self);
  const { pid } = child;
  // A detached child would stay stopped if the trial were ended meanwhile.
  const { detached } = /** @type {{detached?: boolean}} */ (call.args[0]);
  if (!pid || detached || process.platform === 'win32') {
    return result;
  }

  const ms = takeDelay(visit, 'late');
  if (ms > 0) {
    kill(pid, 'SIGSTOP');
    setTimeout(() => child.exitCode === null && child.signalCode === null && kill(pid, 'SIGCONT'), ms);
  }
  return result;
}

/**
 * @param {object} owner
 * @param {string[]} names Some of these functions work at once if they are given no callback.
 */
function watchCallbacks(owner, names) {
  for (const name of names) {
    const visit = asSite('io', startWithCallback);
    intercept(owner, name, (call) => (typeof call.args.at(-1) === 'function' ? visit(call) : call.run()));
  }
}

/**
 * @param {object} owner
 * @param {string[]} names
 */
function watchPromises(owner, names) {
  for (const name of names) {
    intercept(owner, name, asSite('io', startWithPromise));
  }
}

/** @param {object} module */
const namesWithSyncTwin = (module) => Object.keys(module).filter((name) => `${name}Sync` in module);

function watchOperations() {
  watchTimers();
  watchSockets();

  watchCallbacks(fs, namesWithSyncTwin(fs));
  watchCallbacks(zlib, namesWithSyncTwin(zlib));
  watchCallbacks(crypto, [...namesWithSyncTwin(crypto), 'randomBytes']);
  watchCallbacks(dns, ['lookup']);

  // The promise form of glob gives an iterator.
  watchPromises(fs.promises, namesWithSyncTwin(fs).filter((name) => name !== 'glob'));
  watchPromises(dns.promises, ['lookup']);
  watchPromises(globalThis, ['fetch']);

  intercept(fs, 'createReadStream', asSite('io', startFileStream));
  intercept(fs, 'createWriteStream', asSite('io', startFileStream));
  intercept(ChildProcess.prototype, 'spawn', asSite('io', startChild));
  intercept(Worker.prototype, 'postMessage', asSite('other'));
  intercept(MessagePort.prototype, 'postMessage', asSite('other'));
}

module.exports = { watchOperations };
