/** With commas between thousands. `Intl` would do the same, but loading it slows the start of every command. */
export const number = (n: number): string =>
  String(Number(n.toFixed(3))).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));

export const plural = (n: number, noun: string): string => (n === 1 ? noun : `${noun}s`);

export const count = (n: number, noun: string): string => `${number(n)} ${plural(n, noun)}`;
