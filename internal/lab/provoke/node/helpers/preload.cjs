// Every Node process and thread of a trial loads this file, if the plan has a survey, delays, a seed or a clock.
'use strict';

const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');

function main() {
  const { plan } = require('./plan.cjs');
  const { watchDate } = require('./clock.cjs');
  const { watchOperations } = require('./operations.cjs');
  const { watchRandom } = require('./random.cjs');
  const { addSandbox } = require('./stack.cjs');
  const { intercept } = require('./intercept.cjs');

  const watchesTime = plan.surveys || plan.delays.length > 0 || plan.clock_crosses !== '';

  /** @param {typeof globalThis} global */
  function watchGlobals(global) {
    if (watchesTime) {
      watchDate(global);
    }
    if (plan.surveys || plan.random_seed !== 0) {
      watchRandom(global);
    }
  }

  watchGlobals(globalThis);
  if (watchesTime) {
    watchOperations();
  }

  // Jest runs tests in a sandbox that has its own Date and Math. A setup file of ours would replace the project's.
  intercept(vm, 'createContext', (call) => {
    const context = /** @type {vm.Context} */ (call.run());
    const global = vm.runInContext('globalThis', context);
    watchGlobals(global);
    addSandbox(global);
    return context;
  });
  syncBuiltinESMExports();
}

// A test may start a process with only a part of its own environment.
if (process.env.FLAKEODDS_PLAN) {
  main();
}
