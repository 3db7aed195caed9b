// Node loads this file into each process of a command that runs jest or mocha in a chosen order.
// The runner's helper removes the variable as the tests start, so a process that a test starts loads nothing more.
'use strict';

if (process.env.FLAKEODDS_ORDERS === 'jest') {
  require('./order-jest.cjs').wrapAsTheyLoad();
} else if (process.env.FLAKEODDS_ORDERS === 'mocha') {
  require('./order-mocha.cjs').waitForMocha();
}
