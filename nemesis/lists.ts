const conjunction = new Intl.ListFormat('en-GB');
const disjunction = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Such as "a, b and c". */
export const listed = (names: readonly string[]): string => conjunction.format(names);

/** Such as "a, b or c". */
export const anyOf = (choices: readonly (string | number)[]): string => disjunction.format(choices.map(String));
