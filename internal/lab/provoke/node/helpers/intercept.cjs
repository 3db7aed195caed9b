// Puts a function of ours in front of one of Node's.
'use strict';

/**
 * A call that has not been made yet. Its arguments may still be changed, and `run` makes it.
 * @typedef {{self: unknown, args: unknown[], run: () => unknown}} Call
 */

/**
 * Hands each call of a method to a handler. A proxy keeps the method's name and properties, which util.promisify needs.
 * @param {object} owner
 * @param {string} name It is ignored if this version of Node has no such method.
 * @param {(call: Call) => unknown} handler
 */
function intercept(owner, name, handler) {
  const method = Reflect.get(owner, name);
  if (typeof method !== 'function') {
    return;
  }
  const proxy = new Proxy(method, {
    apply: (_, self, args) => handler({ self, args, run: () => Reflect.apply(method, self, args) }),
  });
  Reflect.set(owner, name, proxy);
}

module.exports = { intercept };
