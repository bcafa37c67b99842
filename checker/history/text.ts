/**
 * Returns a function that turns the bytes of one file into text: all at once, or in pieces while `more` follow. Files
 * are UTF-8, and a byte-order mark is dropped.
 */
export function textDecoder(): (bytes: Uint8Array, more?: boolean) => string {
  const decoder = new TextDecoder();
  return (bytes, more = false) => decoder.decode(bytes, { stream: more });
}

export const textOf: (bytes: Uint8Array) => string = textDecoder();

/** What bytes that are not UTF-8 decode to. In a name or a value it could make two different ones equal. */
export const lostBytes = '\ufffd';
