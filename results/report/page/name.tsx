/** A name in three parts. The middle one sets it apart from similar names, so it is never cut. */
type NameParts = [start: string, distinct: string, end: string];

const distinctLength = 7;

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Keeps the place where the name first differs from the most similar of the others or, failing that, its end. If another
 * name is the same in that place, as pods of two replica sets are, it also keeps where those two differ.
 */
export function partsOf(name: string, others: readonly string[]): NameParts {
  const letters = Array.from(name);
  const differsFrom = (some: readonly string[]): number => {
    const shared = some.reduce((most, other) => (other === name ? most : Math.max(most, sharedLength(name, other))), 0);
    return shared < 3 ? Infinity : Array.from(name.slice(0, shared)).length;
  };
  const part = (start: number, end?: number): string => letters.slice(start, end).join('');
  const from = Math.max(0, Math.min(differsFrom(others) - 2, letters.length - distinctLength));
  const [distinct, end] = [part(from, from + distinctLength), part(from + distinctLength)];
  const offset = part(0, from).length;
  const earlier = differsFrom(others.filter((other) => other.startsWith(distinct, offset)));
  if (earlier >= from) return [part(0, from), distinct, end];
  const between = earlier + 3 >= from ? part(earlier, from) : `${part(earlier, earlier + 2)}…`;
  return [part(0, earlier), between + distinct, end];
}

/** A key, an owner or a client on one line. If it does not fit, it can still be told from the others. */
export function Name({ name, among }: { name: string; among: readonly string[] }) {
  if (name.length <= 12) return <bdi>{name}</bdi>;
  const [start, distinct, end] = partsOf(name, among);
  const room = (share: number) => ({ maxWidth: `calc((100% - ${distinct.length + 1}ch) * ${share})` });
  return (
    <bdi>
      <span class="shortened" style={room(end ? 0.75 : 1)}>
        {start}
      </span>
      {distinct}
      {end && (
        <span class="shortened" style={room(0.25)}>
          {end}
        </span>
      )}
    </bdi>
  );
}
