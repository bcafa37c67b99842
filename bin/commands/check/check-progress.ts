import type { Progress } from '../../../checker/judgement.ts';
import { shown } from '../../../checker/history/values.ts';
import { printable } from '../../../results/render/printable.ts';

/**
 * Tells on standard error how a long check is going: on one changing line for a terminal, and now and then for a log.
 * It has no timer, since the search leaves the event loop no time to run one.
 */
export class ProgressLine {
  private readonly started = performance.now();
  private next = process.stderr.isTTY ? 1000 : 5000;
  private showing = false;

  constructor(private readonly file: string) {}

  reading(operations: number): void {
    this.show(() => `read ${operations} operations`);
  }

  judging({ key, keys, decided }: Progress): void {
    this.show(() => (keys > 1 ? `${decided} of ${keys} keys decided, now at ${shown(key)}` : 'searching for an order'));
  }

  clear(): void {
    if (this.showing) process.stderr.write('\r\x1b[K');
    this.showing = false;
  }

  private show(state: () => string): void {
    const elapsed = performance.now() - this.started;
    if (elapsed < this.next) return;
    const megabytes = Math.round(process.memoryUsage.rss() / 2 ** 20);
    const line = printable(`${Math.floor(elapsed / 1000)} s, ${megabytes} MB: ${state()} in ${this.file}`);
    this.showing = process.stderr.isTTY;
    process.stderr.write(this.showing ? `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}` : `${line}\n`);
    this.next = elapsed + (this.showing ? 200 : 10_000);
  }
}
