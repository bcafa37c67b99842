import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Verdict } from '../../../checker/judgement.ts';
import { type Status, statuses, statusOf } from '../../render/wording.ts';
import type { Evidence } from '../content.ts';

export function StatusWord({ status, word = statuses[status].word }: { status: Status; word?: string }) {
  return (
    <span class={`status ${status}`}>
      <span aria-hidden="true">{statuses[status].sign}</span> {word}
    </span>
  );
}

interface HeadingProps {
  gate: Verdict;
  word?: string;
  title: string;
  subtitle: string;
}

export function Heading({ gate, word = gate, title, subtitle }: HeadingProps) {
  return (
    <header class={statusOf[gate]}>
      <p class="verdict">
        <StatusWord status={statusOf[gate]} word={word} />
      </p>
      <div>
        <h1>{title}</h1>
        <p class="quiet">{subtitle}</p>
      </div>
    </header>
  );
}

/** What to know before trusting the verdict. */
export function Notes({ caveats, remarks }: { caveats: string[]; remarks: string[] }) {
  return (
    <>
      {caveats.map((caveat) => (
        <p class="caveat">{caveat}</p>
      ))}
      {remarks.length > 0 && (
        <ul class="remarks">
          {remarks.map((remark) => (
            <li>{remark}</li>
          ))}
        </ul>
      )}
    </>
  );
}

/** Why the gate is not red although guarantees are broken. It shows nothing if a violation is new. */
export function WhyAccepted({ gate, violations }: { gate: Verdict; violations: Evidence[] }) {
  if (gate === 'violation' || violations.length === 0) return null;
  const reasons = new Map(violations.map((one) => [`${one.guarantee} ${one.accepted}`, one]));
  return (
    <div class={`why-accepted ${statusOf[gate]}`}>
      <b>
        {gate === 'pass'
          ? 'The gate passed, because the expectations file accepts every violation.'
          : 'The expectations file accepts every violation, but the gate did not pass.'}
      </b>
      <ul>
        {[...reasons.values()].map(({ guarantee, accepted }) => (
          <li>
            {guarantee}: {accepted}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Says that the address points to something that the report does not have. */
export function LinkProblem({ children }: { children: ComponentChildren }) {
  const element = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => element.current!.scrollIntoView({ block: 'center' }), [children]);
  return (
    <p ref={element} class="caveat link-problem" role="alert">
      {children}
    </p>
  );
}
