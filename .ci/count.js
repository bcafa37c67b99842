// Prints CI's closing line from vitest's JSON reports. Usage: count.js VITEST_EXIT_CODE REPORT...
import { readFileSync } from 'node:fs';

const [exitCode, ...reports] = process.argv.slice(2);
const files = reports.flatMap((report) => JSON.parse(readFileSync(report, 'utf8')).testResults);
const tests = files.flatMap((file) => file.assertionResults);
const unpassed = tests.filter(({ status }) => status !== 'passed');
const unloaded = files.filter(({ status, assertionResults }) => status === 'failed' && assertionResults.length === 0);

for (const { status, fullName } of unpassed) console.log(`${status}: ${fullName}`);
const failed = unpassed.length + unloaded.length;
console.log(`${tests.length - unpassed.length} passed, ${failed} failed`);
process.exitCode = failed > 0 || exitCode !== '0' ? 1 : 0;
