// Seeds Math.random, or in a survey notes that the test uses it.
//
// The project's files share one sequence, and each library has its own. So the test's numbers do not depend on what the
// runner drew before, nor on whether a compiler had its results cached.
'use strict';

const { createHash } = require('node:crypto');
const { plan, note } = require('./plan.cjs');
const { belongsToRunner, caller, capture, fileOf } = require('./stack.cjs');

// Looking at the stack is slow. After this many draws in a row by one owner, it is looked at only once in as many.
const drawsPerLook = 1000;

/**
 * @param {string} owner
 * @returns {() => number} The generator sfc32, which gives 32 bits at a time.
 */
function newGenerator(owner) {
  const digest = createHash('sha256').update(`${plan.random_seed} ${owner}`).digest();
  let [a, b, c, counter] = [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset));
  const next = () => {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum >>> 0;
  };
  return () => ((next() >>> 11) * 2 ** 32 + next()) / 2 ** 53;
}

/** @type {Map<string, () => number>} */
const generators = new Map();

/**
 * @param {import('./stack.cjs').Frame[]} frames The innermost ones, of which the first may be a builtin such as Array.from.
 * @returns {(() => number) | undefined} There is none for a tool.
 */
function generatorFor(frames) {
  const file = frames.filter((frame) => frame.getFileName()).map(fileOf)[0];
  if (!file || file.isTool || !(file.own || file.library)) {
    return undefined;
  }
  if (!generators.has(file.library)) {
    generators.set(file.library, newGenerator(file.library));
  }
  return generators.get(file.library);
}

/** @param {() => number} original */
function seeded(original) {
  /** @type {(() => number) | undefined} */
  let generator;
  let streak = 0;

  return function random() {
    streak++;
    if (!generator || streak < drawsPerLook || streak % drawsPerLook === 0) {
      // Two scripts that the test starts would otherwise draw the same ids and ports.
      const current = belongsToRunner() ? generatorFor(capture(2, random)) : undefined;
      streak = current === generator ? streak : 0;
      generator = current;
    }
    return (generator ?? original)();
  };
}

let isNoted = false;

/** @param {() => number} original */
function surveyed(original) {
  return function random() {
    if (!isNoted && belongsToRunner()) {
      // Faker draws only once, for its own seed, as it is loaded.
      const isFaker = capture(1, random).some((frame) => fileOf(frame).library.includes('faker'));
      isNoted = isFaker || caller().frames.length > 0;
      if (isNoted) {
        note({ uses_random: true });
      }
    }
    return original();
  };
}

/** @param {typeof globalThis} global */
function watchRandom({ Math: math }) {
  math.random = plan.random_seed === 0 ? surveyed(math.random) : seeded(math.random);
}

module.exports = { watchRandom };
