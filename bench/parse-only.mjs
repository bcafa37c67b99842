// The least that any checker in Node must do with a history: read the file and parse each line.
import { readFileSync } from 'node:fs';

for (const line of readFileSync(process.argv[2], 'utf8').split('\n')) if (line !== '') JSON.parse(line);
