// Makes sites of what the project does with sockets.
//
// A late operation is held back below the socket's stream, which starts the next one only when that has ended.
// So writes keep their order, and the socket's state changes at once, as it would without a delay.
'use strict';

const { Socket } = require('node:net');
const { clearTimeout, setTimeout } = require('node:timers');
const { intercept } = require('./intercept.cjs');
const { asSite, takeDelay, unwatched } = require('./sites.cjs');

/**
 * @typedef {import('./intercept.cjs').Call} Call
 * @typedef {import('./sites.cjs').Visit} Visit
 * @typedef {{ms: number, release?: () => void}} Hold `ms` is for the next operation, and `release` starts the one that waits.
 */

/** @type {WeakMap<Socket, Hold>} */
const holds = new WeakMap();

/** @param {Socket} socket */
function holdOf(socket) {
  const known = holds.get(socket);
  if (known) {
    return known;
  }

  /** @type {Hold} */
  const hold = { ms: 0 };
  holds.set(socket, hold);
  for (const name of ['_write', '_writev', '_final']) {
    intercept(socket, name, (call) => {
      if (hold.ms === 0) {
        return call.run();
      }
      const release = () => {
        clearTimeout(timer);
        hold.release = undefined;
        call.run();
      };
      const timer = setTimeout(release, hold.ms);
      hold.ms = 0;
      hold.release = release;
    });
  }
  return hold;
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startWriting(call, visit) {
  const ms = takeDelay(visit, 'late');
  if (ms > 0) {
    holdOf(/** @type {Socket} */ (call.self)).ms = ms;
  }
  return call.run();
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startConnecting(call, visit) {
  const socket = /** @type {Socket} */ (call.self);
  // A socket that is used again is still marked as destroyed, and could not be told from one that was given up.
  const ms = socket.destroyed ? 0 : takeDelay(visit, 'late');
  if (ms === 0) {
    return call.run();
  }

  // A socket that is connecting keeps what is written to it.
  Reflect.set(socket, 'connecting', true);
  setTimeout(() => socket.destroyed || unwatched(call.run), ms);
  return socket;
}

/**
 * @param {Call} call
 * @param {Visit} visit
 */
function startDestroying(call, visit) {
  const socket = /** @type {Socket} */ (call.self);
  const ms = takeDelay(visit, 'late');
  if (ms > 0 && !socket.destroyed) {
    Reflect.get(socket, '_handle')?.readStop?.();
    intercept(socket, '_destroy', (close) => setTimeout(close.run, ms));
  }
  return call.run();
}

/**
 * Without a delay, the system would have taken the socket's writes already. So destroying it must not lose them.
 * @param {Call} call
 */
function flushFirst(call) {
  const hold = holds.get(/** @type {Socket} */ (call.self));
  if (hold) {
    hold.ms = 0;
    hold.release?.();
  }
  return call.run();
}

function watchSockets() {
  intercept(Socket.prototype, 'destroy', flushFirst);

  const starts = { write: startWriting, end: startWriting, connect: startConnecting, destroy: startDestroying };
  for (const [name, start] of Object.entries(starts)) {
    const visit = asSite(name === 'connect' ? 'connect' : 'io', start);
    // What a test prints goes through a socket too.
    intercept(Socket.prototype, name, (call) => (Reflect.get(Object(call.self), '_isStdio') ? call.run() : visit(call)));
  }
}

module.exports = { watchSockets };
