import { useLayoutEffect, useState } from 'preact/hooks';
import { count } from '../../render/wording.ts';
import type { Report, Section } from '../content.ts';
import { Explorer } from './explorer.tsx';
import { LoadView } from './load-view.tsx';
import { type Operations, unpackOperations } from './parcels.ts';
import { linkTo, type Route } from './route.ts';
import { Heading, StatusWord } from './verdict.tsx';
import { Again, Violations } from './violations.tsx';

interface Props extends Pick<Report, 'promises'> {
  run: number;
  section: Section;
  route: Route;
}

/** Above a violation the guarantees take one line, and are spelled out further down. */
function GuaranteeChips({ section, promises }: Props) {
  const brokenFirst = section.guarantees.toSorted(
    (a, b) => Number(b.status === 'broken') - Number(a.status === 'broken'),
  );
  return (
    <ul class="chips">
      {brokenFirst.map(({ name, status }) => (
        <li class={status} title={promises[name]}>
          {name} <StatusWord status={status} />
        </li>
      ))}
    </ul>
  );
}

function Guarantees({ section, promises }: Props) {
  return (
    <section>
      <h2>Guarantees</h2>
      <ul class="card guarantees">
        {section.guarantees.map(({ name, status, reason }) => (
          <li>
            <StatusWord status={status} />
            <b>{name}</b>
            <span>
              {promises[name]} {reason && <span class="quiet">Here, {reason}.</span>}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Basis({ section: { verdict, figures, grounds, again } }: { section: Section }) {
  return (
    <section>
      <h2>{verdict === 'pass' ? 'What this pass rests on' : 'What was tried'}</h2>
      <div class="card">
        <ul class="figures">
          {figures.map(({ figure, label, detail }) => (
            <li>
              <strong>{figure}</strong> {label}
              <p class="quiet">{detail}</p>
            </li>
          ))}
        </ul>
        {grounds.length > 0 && <p class="footing grounds">{grounds.join(' ')}</p>}
        {again && verdict !== 'violation' && <Again command={again} />}
      </div>
    </section>
  );
}

function Findings({ run, findings }: { run: number; findings: Section['findings'] }) {
  const items = findings.map(({ explanation, last }) => (
    <li>
      {explanation} {last !== undefined && <a href={linkTo({ run, op: last })}>Show it</a>}
    </li>
  ));
  return (
    <section>
      <h2>
        Findings <span class="quiet">worth knowing, though they break no guarantee</span>
      </h2>
      <div class="card findings">
        <ul>{items.slice(0, 2)}</ul>
        {items.length > 2 && (
          <details>
            <summary>{count(items.length - 2, 'more finding')}</summary>
            <ul>{items.slice(2)}</ul>
          </details>
        )}
      </div>
    </section>
  );
}

export function RunView(props: Props) {
  const { run, section, route } = props;
  const [operations, setOperations] = useState<Operations>();
  useLayoutEffect(() => void unpackOperations(run, section).then(setOperations), []);
  return (
    <>
      <Heading {...section} />
      {section.violations.length > 0 && <GuaranteeChips {...props} />}
      {section.caveats.map((caveat) => (
        <p class="caveat">{caveat}</p>
      ))}
      <Violations run={run} section={section} />
      <Guarantees {...props} />
      <Basis section={section} />
      {section.findings.length > 0 && <Findings run={run} findings={section.findings} />}
      {!operations && <p class="quiet footing">Unpacking the timeline…</p>}
      {operations && operations.rows > 0 && <Explorer {...{ run, section, operations, route }} />}
      {operations && section.load && <LoadView section={section} load={section.load} />}
    </>
  );
}
