import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';

const pieceBytes = 2 ** 19;

/** Reads into two buffers in turn, so that the next piece arrives while this one is used, and no garbage is left. */
async function* piecesOfFile(path: string): AsyncIterable<Uint8Array> {
  const file = await open(path);
  const buffers = [Buffer.allocUnsafeSlow(pieceBytes), Buffer.allocUnsafeSlow(pieceBytes)];
  const readNext = () => {
    const reading = file.read(buffers.reverse()[0], 0, pieceBytes, null);
    // Its error is thrown where it is awaited, unless the reader has given up before that.
    reading.catch(() => {});
    return reading;
  };
  try {
    for (let reading = readNext(); ;) {
      const { buffer, bytesRead } = await reading;
      if (bytesRead === 0) return;
      reading = readNext();
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/**
 * The bytes of a file, of standard input (`-`) or of a stream, unpacked if they are gzipped. A piece may be overwritten
 * once the next one is asked for.
 */
export async function* bytesOf(file: string | AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const source = typeof file !== 'string' ? file : file === '-' ? process.stdin : piecesOfFile(file);
  const pieces = (source as AsyncIterable<Uint8Array>)[Symbol.asyncIterator]();
  try {
    const first = await pieces.next();
    if (first.done) return;
    // No text starts with gzip's first byte.
    const zipped = first.value[0] === 0x1f;
    const whole = (async function* () {
      for (let next: IteratorResult<Uint8Array> = first; !next.done; next = await pieces.next()) {
        yield zipped ? Buffer.from(next.value) : next.value;
      }
    })();
    // Errors reach the reader through the stream that it iterates.
    yield* zipped ? pipeline(whole, createGunzip({ chunkSize: 16 * constants.Z_DEFAULT_CHUNK }), () => {}) : whole;
  } finally {
    // Not awaited: a pipe that has nothing more to give yet would hold up the message.
    pieces.return?.().catch(() => {});
  }
}
