// A reporter on vitest's command line replaces those of the project's settings. This one starts them again.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/**
 * @typedef {{onInit?: (vitest: Vitest) => unknown}} Reporter
 * @typedef {new (options: object) => Reporter} ReporterClass
 * @typedef {string | [string, object?] | Reporter} Setting
 * @typedef {{
 *   vite: {config: {test?: {reporters?: Setting | Setting[]}}}, config: {reporters: Setting[]}, reporters: Reporter[],
 *   import: (id: string) => Promise<{default: ReporterClass}>
 * }} Vitest
 */

/** @returns {Promise<Record<string, ReporterClass>>} vitest's own reporters, which moved to another module in version 4.1. */
async function builtIn() {
  const { resolve } = createRequire(realpathSync(process.argv[1]));
  const load = async (/** @type {string} */ id) => (await import(pathToFileURL(resolve(id)).href)).ReportersMap;
  return (await load('vitest/node')) ?? load('vitest/reporters');
}

/**
 * @param {Vitest} vitest
 * @returns {Setting[]} The reporters that vitest would have started by itself.
 */
function settingsOf(vitest) {
  const own = vitest.vite.config.test?.reporters ?? [];
  const all = /** @type {Setting[]} */ (Array.isArray(own) ? own : [own]);
  const usual = process.env.GITHUB_ACTIONS === 'true' ? ['default', 'github-actions'] : ['default'];
  return (all.length > 0 ? all : usual).map((setting) => (typeof setting === 'string' ? [setting, {}] : setting));
}

/**
 * @param {Vitest} vitest
 * @param {Setting} setting
 * @returns {Promise<Reporter>}
 */
async function create(vitest, setting) {
  if (!Array.isArray(setting)) {
    return /** @type {Reporter} */ (setting);
  }
  const [name, options] = setting;
  const Class = (await builtIn())[name] ?? (await vitest.import(name === 'html' ? '@vitest/ui/reporter' : name)).default;
  return new Class(options ?? {});
}

let hasStarted = false;

export default class SettingsReporter {
  /** @param {Vitest} vitest */
  async onInit(vitest) {
    if (hasStarted) {
      return;
    }
    hasStarted = true;
    const settings = settingsOf(vitest);
    const reporters = await Promise.all(settings.map((setting) => create(vitest, setting)));
    // Some reporters look their own options up there.
    vitest.config.reporters.push(...settings);
    vitest.reporters.push(...reporters);
    await Promise.all(reporters.map((reporter) => reporter.onInit?.(vitest)));
  }
}
