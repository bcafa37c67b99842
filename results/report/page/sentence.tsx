const quoted = /"((?:[^"\\]|\\.)*)"/;

/** Text that quotes users' values. Each is set apart, so that one written right to left cannot reorder its neighbours. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(quoted).map((part, nth) => (nth % 2 === 0 ? part : ['"', <bdi>{part}</bdi>, '"']))}</>;
}
