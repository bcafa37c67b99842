import { RowPacker } from '../charts/rows.ts';
import type { Evidence, Picture, Stretch } from '../content.ts';
import { Name } from './name.tsx';
import { linkTo } from './route.ts';
import { Sentence } from './sentence.tsx';

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

const across = ({ from, to }: Stretch) => ({ left: percent(from), width: percent(to - from) });

/** A caption starts where its bar does or, if it has no room there, ends where the bar does. */
const beside = ({ from, to }: Stretch, text: string) =>
  1 - from >= Math.min(to, 0.02 + text.length * 0.013)
    ? { marginLeft: percent(from) }
    : { marginRight: percent(1 - to), textAlign: 'right' };

export function PictureView({ run, picture: { rows, bands, ticks } }: { run: number; picture: Picture }) {
  const labels = rows.map(({ label }) => label);
  // Bands that overlap have their names on different lines.
  const packer = new RowPacker(Infinity);
  const faults = bands.filter(({ kind }) => kind === 'fault');
  const lines = faults.map(({ from, to, text }) => packer.place(from, Math.max(to, from + 0.02 * text.length)));
  const faultLines = Math.max(-1, ...lines) + 1;
  const topOf = (i: number): string => `${22 * (lines[i] ?? faultLines)}px`;
  return (
    <div class="picture" style={{ paddingTop: `${22 * (faultLines + Number(bands.length > faults.length))}px` }}>
      <div class="backdrop">
        {bands.map((band, i) => (
          <div class={`band ${band.kind}`} style={{ ...across(band), top: topOf(i) }} />
        ))}
        {bands.map((band, i) => (
          <span class={`band-name ${band.kind}`} style={{ ...beside(band, band.text), top: topOf(i) }}>
            {band.text}
          </span>
        ))}
      </div>
      {rows.map(({ label, text, operation, impossible, bars, pins }) => (
        <a
          class={impossible ? 'row impossible' : 'row'}
          href={linkTo({ run, op: operation })}
          title={`${label}: ${text}`}
        >
          <b>
            <Name name={label} among={labels} />
          </b>
          <span class="lane">
            <span class="caption" style={beside(bars.at(-1)!, text)}>
              {impossible && '✗ '}
              <Sentence text={text} />
            </span>
            {bars.map((bar) => (
              <span class={`bar ${bar.kind}`} style={across(bar)} />
            ))}
            {pins.map(({ at, step }, i) => (
              <span
                class="pin"
                style={{ left: percent(at), marginLeft: `${18 * (i - pins.findIndex((pin) => pin.at === at))}px` }}
              >
                {step}
              </span>
            ))}
          </span>
        </a>
      ))}
      <div class="ticks">
        {ticks.map(({ at, text }) => (
          <span style={{ left: percent(at) }}>{text}</span>
        ))}
      </div>
    </div>
  );
}

/** Operations from top to bottom, each of which must come before the next. An arrow leads from the last to the first. */
export function CycleView({ run, cycle }: { run: number; cycle: NonNullable<Evidence['cycle']> }) {
  return (
    <figure class="cycle">
      <figcaption class="label">No order exists, because these form a circle</figcaption>
      <ol>
        {cycle.map(({ operation, who, text, step, reason }, i) => (
          <li>
            <a href={linkTo({ run, op: operation })}>
              {step && <span class="pin">{step}</span>} <b>{who}</b>{' '}
              <code>
                <Sentence text={text} />
              </code>
            </a>
            <p>
              <b>must come before {i === cycle.length - 1 ? 'the first' : 'the next'}:</b> <Sentence text={reason} />
            </p>
          </li>
        ))}
      </ol>
    </figure>
  );
}
