import { readFileSync } from 'node:fs';

/** `running`, `stopped` or `gone`, as Linux tells it. */
export function stateOf(pid) {
  try {
    const state = /\) (\w)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))[1];
    return { T: 'stopped', Z: 'gone', X: 'gone' }[state] ?? 'running';
  } catch {
    return 'gone';
  }
}
