import type { GuaranteeResult, Judge } from '../../checker/judgement.ts';
import type { Reason } from './reasons.ts';

/** Throws, with a message for the user, at a name of `--require` that none of the judges has. */
export function rejectUnknownGuarantees(
  required: readonly string[],
  judges: readonly Pick<Judge, 'guarantees'>[],
): void {
  const known = new Set(judges.flatMap(({ guarantees }) => guarantees));
  const unknown = required.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new Error(`invalid --require: there is no guarantee "${unknown}" here; choose from ${[...known].join(', ')}`);
}

export const wasTested = ({ status }: GuaranteeResult): boolean => status === 'held' || status === 'broken';

/** A reason for each required guarantee that neither held nor is broken in any of the results. */
export function unmetRequirements(required: readonly string[], results: readonly GuaranteeResult[]): Reason[] {
  return [...new Set(required)].flatMap((name): Reason[] => {
    const own = results.filter((result) => result.name === name);
    if (own.some(wasTested)) return [];
    const unsupported = own.length > 0 && own.every(({ status }) => status === 'unsupported');
    const undecided = own.some(({ status }) => status === 'inconclusive');
    return [
      {
        kind: 'required',
        guarantee: name,
        status: unsupported ? 'unsupported' : undecided ? 'inconclusive' : 'untested',
      },
    ];
  });
}

/** Reads `--require NAME,NAME`, which may be given more than once. */
export const parseRequired = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];
