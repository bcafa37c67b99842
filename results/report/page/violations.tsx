import { useState } from 'preact/hooks';
import { count, moment } from '../../render/wording.ts';
import type { Evidence, Section } from '../content.ts';
import { PictureView } from './picture-view.tsx';
import { linkTo } from './route.ts';

export function Again({ command }: { command: string }) {
  const [copied, setCopied] = useState(false);
  const copy = (): void => void navigator.clipboard.writeText(command).then(() => setCopied(true));
  return (
    <p class="footing again">
      <span class="label">Run it again</span>
      <code>{command}</code>
      {isSecureContext && <button onClick={copy}>{copied ? 'Copied' : 'Copy'}</button>}
    </p>
  );
}

interface Props {
  run: number;
  section: Section;
  /** The violation's position among the section's. */
  n: number;
}

function Story({ run, story }: { run: number; story: Evidence['story'] }) {
  return (
    <table class="story">
      <tbody>
        {story.map(({ step, time, who, text, operation, fault }) => (
          <tr class={fault ? 'of-fault' : ''}>
            <td>{step && <span class="pin">{step}</span>}</td>
            <td class="quiet time">{time !== undefined && moment(time)}</td>
            <td>
              <b>{fault ? 'fault' : who}</b>{' '}
              {operation === undefined ? text : <a href={linkTo({ run, op: operation })}>{text}</a>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Account({ run, section, n }: Props) {
  const { explanation, remarks, story, picture, advice } = section.violations[n];
  const believed = picture.rows.some(({ bars }) => bars[0].kind === 'believed' && bars[0].to > (bars[1]?.to ?? 0));
  return (
    <>
      <p class="explanation">{explanation}</p>
      {remarks.map((remark) => (
        <p class="explanation">
          <b>{remark}</b>
        </p>
      ))}
      <div class="evidence">
        <Story run={run} story={story} />
        {picture.rows.length > 0 && (
          <figure>
            <PictureView run={run} picture={picture} />
            <figcaption class="quiet">
              {believed && 'Outline: only believed so. '}
              Short gaps are stretched. <a href={linkTo({ run, violation: n })}>Show in the timeline</a>
            </figcaption>
          </figure>
        )}
      </div>
      {advice && (
        <dl class="advice">
          {Object.entries({
            'In production': advice.meaning,
            'Likely cause': advice.cause,
            'What to do': advice.remedy,
          }).map(([label, text]) => (
            <div>
              <dt class="label">{label}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      )}
      {section.again && <Again command={section.again} />}
    </>
  );
}

function Violation({ leads, ...props }: Props & { leads: boolean }) {
  const [open, setOpen] = useState(leads);
  const { guarantee, headline, standing, story } = props.section.violations[props.n];
  const times = story.flatMap(({ time, fault }) => (time === undefined || fault ? [] : moment(time, 1)));
  const when = [...new Set([times[0], times.at(-1)])].join(' to ');
  return (
    <details class="card violation" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <h2>{headline}</h2>
        {standing && <span class={`standing ${standing}`}>{standing}</span>}
        <span class="quiet">
          {guarantee}
          {when && ` · ${when}`}
        </span>
      </summary>
      {open && <Account {...props} />}
    </details>
  );
}

const listedAtFirst = 3;

/** The first violation of each guarantee stands open. The rest are a line each. */
export function Violations({ run, section }: Omit<Props, 'n'>) {
  const [listed, setListed] = useState(listedAtFirst);
  const guarantees = section.violations.map(({ guarantee }) => guarantee);
  const leading = [...new Set(guarantees)].map((guarantee) => guarantees.indexOf(guarantee));
  const others = [...guarantees.keys()].filter((n) => !leading.includes(n));
  return (
    <>
      {[...leading, ...others.slice(0, listed)].map((n) => (
        <Violation key={n} run={run} section={section} n={n} leads={leading.includes(n)} />
      ))}
      {others.length > listed && (
        <button class="more" onClick={() => setListed(Infinity)}>
          Show {count(others.length - listed, 'more violation')}
        </button>
      )}
    </>
  );
}
