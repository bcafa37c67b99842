const [mostWords, longestWord] = [3, 40];

/** What follows these may be a credential. */
const logins = /^(auth|hello|login|pass|acl|config)/i;

/** The first words of a message that is text, as in Redis's protocol or plain HTTP. A URL loses its query. */
export function firstWords(data: Buffer): string | undefined {
  const text = data.toString('latin1', 0, 200);
  if (/[^\t\n\r -~]/.test(text.slice(0, 16))) return undefined;
  // Redis's protocol has a line for each word, and another for its length.
  const lines = /^[*$%>]\d/.test(text) ? text.replaceAll(/^[*$%>]\d+\r\n/gm, '') : text.split('\n')[0];
  const words = /^[\t\n\r -~]*/.exec(lines)![0].match(/\S+/g) ?? [];
  const login = words.findIndex((word) => logins.test(word));
  const shown = words.slice(0, Math.min(mostWords, login < 0 ? Infinity : login + 1)).map((word) => word.split('?')[0]);
  return (
    shown.map((word) => (word.length > longestWord ? `${word.slice(0, longestWord)}…` : word)).join(' ') || undefined
  );
}
