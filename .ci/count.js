// Prints CI's closing line from vitest's JSON reports. Usage: count.js VITEST_EXIT_CODE REPORT...
import { readFileSync } from 'node:fs';

const [exitCode, ...reports] = process.argv.slice(2);
const files = reports.flatMap((report) => JSON.parse(readFileSync(report, 'utf8')).testResults);
const tests = files.flatMap((file) => file.assertionResults);
const unpassed = tests.filter(({ status }) => status !== 'passed');
// A file that fails outside its tests counts as one failure.
const failedOutside = files.filter(
  (file) => file.status === 'failed' && file.assertionResults.every(({ status }) => status === 'passed'),
);
// A file has a message of its own when its import or a top-level hook threw.
const broken = files.filter(({ message }) => message);

// Vitest tells why a test failed far up in the log, and a CI service may show only the end.
function tell(heading, messages) {
  console.log(heading);
  for (const message of messages) {
    // The stories of a test's runs (testing/setup.ts) begin on a line of their own, and are told whole.
    const told = message.startsWith('\n') ? message.trim() : message.split('\n', 8).join('\n').slice(0, 1000);
    console.log(told.replace(/^/gm, '  '));
  }
}
for (const { status, fullName, failureMessages } of unpassed) tell(`${status}: ${fullName}`, failureMessages);
for (const { name, message } of broken) tell(`failed: ${name}`, [message]);
const failed = unpassed.length + failedOutside.length;
console.log(`${tests.length - unpassed.length} passed, ${failed} failed`);
process.exitCode = failed > 0 || exitCode !== '0' ? 1 : 0;
