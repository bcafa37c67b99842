import { BadHistory } from '../../../history/history.ts';
import { lostBytes } from '../../../history/text.ts';
import { shown } from '../../../history/values.ts';

/**
 * The names of a log's nodes, or of its keys. Spellings that differ only in letter case, in a final full stop or in how
 * Unicode writes them are one name, since a key that is spelled in two ways would hide two leaders.
 */
export class LogNames {
  readonly #bySpelling = new Map<string, string>();
  readonly #byPlainForm = new Map<string, string>();
  warning: string | undefined;

  constructor(private readonly role: 'who' | 'key') {}

  /** The first spelling that the log had of this name. */
  of(spelling: string, line: number): string {
    const known = this.#bySpelling.get(spelling);
    if (known !== undefined) return known;
    if (spelling === '') throw new BadHistory(`this row has no "${this.role}"`, line);
    if (spelling.includes(lostBytes)) {
      throw new BadHistory('this row has bytes that are not UTF-8; save the file as UTF-8', line);
    }
    const plain = spelling.normalize('NFKC').toLowerCase().replace(/\.$/, '');
    const name = this.#byPlainForm.get(plain) ?? spelling;
    if (name !== spelling) this.warning ??= `${shown(spelling)} on line ${line} was taken for ${shown(name)}`;
    this.#byPlainForm.set(plain, name);
    this.#bySpelling.set(spelling, name);
    return name;
  }
}
