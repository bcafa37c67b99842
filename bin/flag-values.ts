import { InvalidArgumentError } from 'commander';
import { limits } from '../runner/spec/defaults.ts';

export const whole = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= limits.seconds) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${limits.seconds}, without a unit.`);
}

export function faultNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (text === 'none' && earlier.length === 0) return [];
  if (names.includes('none') || names.includes('')) {
    throw new InvalidArgumentError('Give "none" alone, or names of faults with commas between them.');
  }
  return [...earlier, ...names];
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function setting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  // Commander would quote the text, which may be a secret that has lost its key.
  if (key === undefined) throw new Error('write each --set as KEY=VALUE, such as reads=serializable');
  return { ...earlier, [key]: value };
}

export function shard(text: string): { index: number; count: number } {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Write it as I/N, where I counts from 1 to N, such as 2/3.');
}
