import type { Advice, Judge, Violation } from '../../checker/judgement.ts';

/** What the judge says of this anomaly, completed by what it says of the guarantee. */
export function adviceFor(
  judge: Judge | undefined,
  { guarantee, anomaly }: Pick<Violation, 'guarantee' | 'anomaly'>,
): Advice | undefined {
  const ofGuarantee = judge?.advice?.[guarantee];
  if (!ofGuarantee) return undefined;
  const { anomalies, ...general } = ofGuarantee;
  return { ...general, ...anomalies?.[anomaly] };
}
