import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, isDate, moment } from '../../render/wording.ts';
import type { Evidence, Section } from '../content.ts';
import { CycleView, PictureView } from './picture-view.tsx';
import { linkTo, type Route } from './route.ts';
import { Sentence } from './sentence.tsx';

export function Again({ command }: { command: string }) {
  const [copied, setCopied] = useState(false);
  const copy = (): void => void navigator.clipboard.writeText(command).then(() => setCopied(true));
  return (
    <p class="footnote again">
      <span class="label">Run it again</span>
      <code>{command}</code>
      {isSecureContext && <button onClick={copy}>{copied ? 'Copied' : 'Copy'}</button>}
    </p>
  );
}

interface ViolationBodyProps {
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
            <td class={`quiet time ${isDate(time ?? 0) ? 'date' : ''}`}>{time !== undefined && moment(time)}</td>
            <td>
              <b>{fault ? 'fault' : who}</b>{' '}
              {operation === undefined ? (
                <Sentence text={text} />
              ) : (
                <a href={linkTo({ run, op: operation })}>
                  <Sentence text={text} />
                </a>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function ViolationBody({ run, section, n }: ViolationBodyProps) {
  const { explanation, story, picture, cycle, advice } = section.violations[n];
  const believed = picture.rows.some(({ bars }) => bars[0].kind === 'believed' && bars[0].to > (bars[1]?.to ?? 0));
  return (
    <>
      <p class="explanation">
        <Sentence text={explanation} />
      </p>
      {cycle && <CycleView run={run} cycle={cycle} />}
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

interface CardProps extends ViolationBodyProps {
  startsOpen: boolean;
  printing: boolean;
  /** The route that points at this violation, if one does. */
  pointedAt?: Route;
  /** It is the first that a button has just added, and that button is gone. */
  takesFocus: boolean;
}

function ViolationCard({ startsOpen, printing, pointedAt, takesFocus, ...props }: CardProps) {
  const summary = useRef<HTMLElement>(null);
  const [opened, setOpened] = useState(startsOpen || !!pointedAt);
  const open = opened || printing;
  useLayoutEffect(() => {
    if (!pointedAt || pointedAt.place) return;
    setOpened(true);
    summary.current!.parentElement!.scrollIntoView();
    summary.current!.focus({ preventScroll: true });
  }, [pointedAt]);
  useLayoutEffect(() => {
    if (takesFocus) summary.current!.focus();
  }, [takesFocus]);
  const { guarantee, headline, status, accepted, story } = props.section.violations[props.n];
  const times = story.flatMap(({ time, fault }) => (time === undefined || fault ? [] : moment(time, 1)));
  const when = [...new Set([times[0], times.at(-1)])].join(' to ');
  return (
    <details
      class={`card violation ${status ?? ''}`}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setOpened(currentTarget.open)}
    >
      <summary ref={summary}>
        <h2>
          <Sentence text={headline} />
        </h2>
        {status && <span class={`badge ${status}`}>{status}</span>}
        <span class="quiet">
          {guarantee}
          {when && ` · ${when}`}
        </span>
        {accepted !== undefined && <span class="reason">Accepted: {accepted}</span>}
      </summary>
      {open && <ViolationBody {...props} />}
    </details>
  );
}

const listedAtFirst = 3;

/** The first violation of each guarantee is always listed, and stands open unless it is accepted. The rest are a line each. */
export function Violations({
  run,
  section,
  route,
  printing,
}: Omit<ViolationBodyProps, 'n'> & { route: Route; printing: boolean }) {
  const [asked, setListed] = useState(listedAtFirst);
  const listed = printing ? Infinity : asked;
  const { violations, guarantees } = section;
  const kinds = violations.map(({ guarantee, status }) => `${guarantee} ${status}`);
  const leading = [...new Set(kinds)].map((kind) => kinds.indexOf(kind));
  const others = [...kinds.keys()].filter((n) => !leading.includes(n));
  const isAccepted = (n: number): number => Number(violations[n].status === 'accepted');
  const shown = [...leading, ...others.slice(0, listed)].sort((a, b) => isAccepted(a) - isAccepted(b));
  const target = violations.findIndex(({ guarantee }) => guarantee === guarantees[route.guarantee ?? -1]?.name);
  return (
    <>
      {shown.map((n) => (
        <ViolationCard
          key={n}
          {...{ run, section, n, printing }}
          startsOpen={leading.includes(n) && violations[n].status !== 'accepted'}
          pointedAt={n === target ? route : undefined}
          takesFocus={asked === Infinity && n === others[listedAtFirst]}
        />
      ))}
      {others.length > listed && (
        <button class="more" onClick={() => setListed(Infinity)}>
          Show {count(others.length - listed, 'more violation')}
        </button>
      )}
    </>
  );
}
