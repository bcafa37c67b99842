import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, isDate, moment, number } from '../../render/wording.ts';
import type { Evidence, Section, Stretch } from '../content.ts';
import { CycleView, PictureView } from './picture-view.tsx';
import { useChoice } from './place.ts';
import { usePrinting } from './printing.ts';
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
  const { explanation, story, picture, cycle, advice, again } = section.violations[n];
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
      {again && <Again command={again} />}
    </>
  );
}

/** A date's day is given once. */
function whenText({ from, to }: Stretch): string {
  const [start, end] = [from, to].map((time) => moment(time).replace('.000Z', 'Z'));
  if (start === end) return start;
  return `${start} to ${isDate(from) && start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end}`;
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
  const [opened, setOpened] = useChoice(`story ${props.run} ${props.n}`, startsOpen);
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
  const { guarantee, headline, status, accepted, when } = props.section.violations[props.n];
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
          {when && ` · ${whenText(when)}`}
        </span>
        {accepted !== undefined && <span class="reason">Accepted: {accepted}</span>}
      </summary>
      {open && <ViolationBody {...props} />}
    </details>
  );
}

const listedAtFirst = 3;

/** The worst violation of each kind is always listed. That of each guarantee stands open, unless it is accepted. */
export function Violations({ run, section, route }: Omit<ViolationBodyProps, 'n'> & { route: Route }) {
  const [all, listAll] = useChoice(`stories ${run}`, false);
  const [justAsked, setJustAsked] = useState(false);
  const printing = usePrinting();
  const { violations } = section;
  const firstsBy = (group: (one: Evidence) => string): number[] => {
    const groups = violations.map((one) => `${group(one)} ${one.status}`);
    return [...new Set(groups)].map((name) => groups.indexOf(name));
  };
  const [leading, opening] = [firstsBy(({ kind }) => kind), firstsBy(({ guarantee }) => guarantee)];
  const others = [...violations.keys()].filter((n) => !leading.includes(n));
  const hidden = all || printing ? [] : others.slice(listedAtFirst).filter((n) => n !== route.story);
  const isAccepted = (n: number): number => Number(violations[n].status === 'accepted');
  const shown = [...leading, ...others]
    .filter((n) => !hidden.includes(n))
    .sort((a, b) => isAccepted(a) - isAccepted(b));
  const total = [...new Map(violations.map((one) => [one.kind, one.total])).values()].reduce((a, b) => a + b, 0);
  const showAll = (): void => {
    listAll(true);
    setJustAsked(true);
  };
  return (
    <section class="violations">
      {total > 1 && (
        <h2>
          {count(total, 'violation')}{' '}
          <span class="quiet">
            the worst first{total > violations.length && `; ${number(violations.length)} are told here`}
          </span>
        </h2>
      )}
      {shown.map((n) => (
        <ViolationCard
          key={n}
          {...{ run, section, n, printing }}
          startsOpen={opening.includes(n) && violations[n].status !== 'accepted'}
          pointedAt={n === route.story ? route : undefined}
          takesFocus={justAsked && n === others[listedAtFirst]}
        />
      ))}
      {hidden.length > 0 && (
        <button class="more" onClick={showAll}>
          Show {count(hidden.length, 'more violation')}
        </button>
      )}
    </section>
  );
}
