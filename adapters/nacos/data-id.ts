import { NotApplied } from '../contract.ts';

const longest = 255;

/**
 * A key as a dataId, which may hold only letters, digits and `_-.:`. Each UTF-16 unit is spelt on its own, so no two
 * keys share a dataId, and a key's prefixes stay prefixes. `_` is escaped because searches take it for a wildcard, and
 * capitals because the cache keeps a file per dataId, on disks that may ignore case.
 */
export function toDataId(key: string): string {
  const dataId = key.replace(/[^a-z0-9-]/g, (character) => {
    const unit = character.charCodeAt(0);
    return unit < 0x100 ? `.${unit.toString(16).padStart(2, '0')}` : `:${unit.toString(16).padStart(4, '0')}`;
  });
  if (dataId.length > longest) {
    throw new NotApplied(`the key takes ${dataId.length} characters as a dataId, and Nacos allows ${longest}`);
  }
  return dataId;
}

export function toKey(dataId: string): string {
  return dataId.replace(/\.[0-9a-f]{2}|:[0-9a-f]{4}/g, (escape) => String.fromCharCode(parseInt(escape.slice(1), 16)));
}
