import type { Picture, Stretch } from '../content.ts';
import { linkTo } from './route.ts';

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

const across = ({ from, to }: Stretch) => ({ left: percent(from), width: percent(to - from) });

/** A caption starts where its bar does or, if it has no room there, ends where the bar does. */
const beside = ({ from, to }: Stretch, text: string) =>
  1 - from >= Math.min(to, 0.02 + text.length * 0.013)
    ? { left: percent(from), right: 0 }
    : { left: 0, right: percent(1 - to), textAlign: 'right' };

export function PictureView({ run, picture: { rows, bands, ticks } }: { run: number; picture: Picture }) {
  const kinds = [...new Set(bands.map(({ kind }) => kind))];
  return (
    <div class="picture" style={{ paddingTop: `${kinds.length * 22}px` }}>
      <div class="backdrop">
        {bands.map((band) => (
          <div class={`band ${band.kind}`} style={{ ...across(band), top: `${kinds.indexOf(band.kind) * 22}px` }} />
        ))}
        {bands.map((band) => (
          <span
            class={`band-name ${band.kind}`}
            style={{ ...beside(band, band.text), top: `${kinds.indexOf(band.kind) * 22}px` }}
          >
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
          <b>{label}</b>
          <span class="lane">
            <span class="caption" style={beside(bars.at(-1)!, text)}>
              {impossible && '✗ '}
              {text}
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
