import type { RunContext } from '../testbed.ts';

const keptCharacters = 4000;
const shownLines = 12;

/** Keeps the end of each log, to show it if the cluster does not start. */
export class LogTails {
  readonly log: RunContext['log'];
  /** By log name, such as `n1-etcd`. The one that was written last comes last. */
  readonly #tails = new Map<string, string>();

  constructor(log: RunContext['log']) {
    this.log = (name, text) => {
      const tail = ((this.#tails.get(name) ?? '') + text).slice(-keptCharacters);
      this.#tails.delete(name);
      this.#tails.set(name, tail);
      log(name, text);
    };
  }

  /** Gives the error `details`, which are lines to print under it: the end of the log of the node that the error names, or else of the log that was written last. */
  explain(error: Error): Error {
    const node = /\bon (n\d+)\b/.exec(error.message)?.[1];
    const [name, tail] = [...this.#tails].findLast(([log]) => !node || log.startsWith(`${node}-`)) ?? [];
    if (/exited with code 0\b/.test(error.message)) error.message += '; a server must stay in the foreground';
    if (!tail?.trim()) return error;
    const lines = tail.trimEnd().split(/\r?\n/).slice(-shownLines);
    const details = [
      `The log ${name} ends with:`,
      ...lines.map((line) => `  ${line.slice(0, 300).replaceAll('\t', '  ')}`),
    ];
    return Object.assign(error, { details });
  }
}
