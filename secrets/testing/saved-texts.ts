import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** A report's packed texts could hide a secret, and its base64 or its columns of numbers spell a part by chance. */
const unpacked = (text) =>
  text.replace(/<script type="application\/gzip" id="([^"]*)">([\w+/=]*)/g, (_, id, packed) =>
    id.startsWith('columns') ? '' : gunzipSync(Buffer.from(packed, 'base64')).toString(),
  );

/** The text of every file in or below a folder. */
export const savedTexts = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => unpacked(readFileSync(join(entry.parentPath, entry.name), 'utf8')));
