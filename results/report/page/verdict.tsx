import type { Verdict } from '../../../checker/judgement.ts';
import { type Status, statuses, statusOf } from '../../render/wording.ts';

export function StatusWord({ status, word = statuses[status].word }: { status: Status; word?: string }) {
  return (
    <span class={`status ${status}`}>
      <span aria-hidden="true">{statuses[status].sign}</span> {word}
    </span>
  );
}

export function Heading({ verdict, title, subtitle }: { verdict: Verdict; title: string; subtitle: string }) {
  return (
    <header class={statusOf[verdict]}>
      <p class="verdict">
        <StatusWord status={statusOf[verdict]} word={verdict} />
      </p>
      <div>
        <h1>{title}</h1>
        <p class="quiet">{subtitle}</p>
      </div>
    </header>
  );
}
