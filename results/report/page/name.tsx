/** A name in three parts. The middle one sets it apart from similar names, so it is never cut. */
type NameParts = [start: string, distinct: string, end: string];

const distinctLength = 7;

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Keeps the place where the name first differs from the most similar of the others or, failing that, its end. */
export function partsOf(name: string, others: readonly string[]): NameParts {
  const shared = others.reduce((most, other) => (other === name ? most : Math.max(most, sharedLength(name, other))), 0);
  const letters = Array.from(name);
  const differsAt = shared < 3 ? Infinity : Array.from(name.slice(0, shared)).length;
  const from = Math.max(0, Math.min(differsAt - 2, letters.length - distinctLength));
  const part = (start: number, end?: number): string => letters.slice(start, end).join('');
  return [part(0, from), part(from, from + distinctLength), part(from + distinctLength)];
}

/** A key, an owner or a client on one line. If it does not fit, it can still be told from the others. */
export function Name({ name, among }: { name: string; among: readonly string[] }) {
  if (name.length <= 12) return <>{name}</>;
  const [start, distinct, end] = partsOf(name, among);
  const room = (share: number) => ({ maxWidth: `calc((100% - ${distinctLength + 1}ch) * ${share})` });
  return (
    <>
      <span class="shortened" style={room(end ? 0.75 : 1)}>
        {start}
      </span>
      {distinct}
      {end && (
        <span class="shortened" style={room(0.25)}>
          {end}
        </span>
      )}
    </>
  );
}
