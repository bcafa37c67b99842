import { printable } from './printable.ts';

/** Text that stays text in a line or a table's cell: no markup, HTML, link or mention survives as such. */
export const plain = (text: string): string =>
  printable(text).replace(/[\\`*_[\]<>&|~#@$]|:(?=\S)|(?<=www)\./gi, '\\$&');

/** Lines shown as they are. The fence is longer than any run of backticks among them. */
export function verbatim(lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = '`'.repeat(Math.max(2, ...[...text.matchAll(/`+/g)].map(([ticks]) => ticks.length)) + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** The cells are Markdown already. */
export const table = ([head, ...rows]: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
