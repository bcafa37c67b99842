import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { duration, moment, number } from '../../../render/wording.ts';
import { outcomes } from '../../timeline/columns.ts';
import type { ShownFault, Load, RecoveryFigures, Section } from '../../content.ts';
import { Table } from '../table.tsx';
import { drawFaults, type Palette, useSurface } from './canvas.ts';
import { outcomeWords } from './operation-table.tsx';

interface LoadViewProps {
  section: Section;
  load: Load;
}

interface PlotProps extends LoadViewProps {
  title: string;
  series: { label: string; values: (number | null)[]; ink: keyof Palette; dash?: number[] }[];
  scale: uPlot.Scale;
  format(this: void, value: number): string;
}

/** A logarithmic axis with a line and a label at each power of ten, and none between. */
const decades: uPlot.Axis = {
  splits: (_, __, least, most) =>
    Array.from({ length: 12 }, (___, power) => 10 ** (power - 3)).filter((value) => value >= least && value <= most),
  filter: (_, splits) => splits,
};

function Plot({ section, load, title, series, scale, format }: PlotProps) {
  const element = useRef<HTMLDivElement>(null);
  const { width, ink } = useSurface(element);
  useLayoutEffect(() => {
    if (width === 0) return undefined;
    const axis = { stroke: ink.quiet, font: ink.font, ticks: { show: false }, grid: { stroke: ink.rule, width: 1 } };
    const bands = (plot: uPlot): void => {
      const x = (at: number): number => plot.valToPos(at / 1e9, 'x', true);
      drawFaults({ context: plot.ctx, ink, width, x }, section.faults, plot.bbox.top, plot.bbox.top + plot.bbox.height);
    };
    const plot = new uPlot(
      {
        width,
        height: 190,
        legend: { markers: { dash: (_, i) => (series[i - 1]?.dash ? 'dashed' : 'solid') } },
        cursor: { y: false, drag: { x: false }, sync: { key: 'load' } },
        scales: { x: { time: false, range: [section.whole.from / 1e9, section.whole.to / 1e9] }, y: scale },
        axes: [
          { ...axis, size: 24, grid: { show: false }, values: (_, splits) => splits.map((s) => `${number(s)} s`) },
          { ...axis, size: 56, ...(scale.log && decades), values: (_, splits) => splits.map(format) },
        ],
        series: [
          { label: 'at', value: (_, seconds) => (seconds === null ? '–' : moment(seconds * 1e9, 1)) },
          ...series.map(({ label, ink: name, dash }): uPlot.Series => ({
            label,
            dash,
            stroke: ink[name],
            width: 1.5,
            points: { size: 3 },
            value: (_, value) => (value === null ? '–' : format(value)),
          })),
        ],
        hooks: { drawAxes: [bands] },
      },
      [load.seconds, ...series.map(({ values }) => values)],
      element.current!,
    );
    return () => plot.destroy();
  }, [width, ink]);
  return (
    <figure>
      <h3>{title}</h3>
      <div ref={element} />
    </figure>
  );
}

const recoveryTexts = ({ errors, outage, firstSuccess, lastError }: RecoveryFigures): string[] => [
  number(errors),
  ...[outage, firstSuccess, lastError].map((length) => (length === undefined ? 'none' : duration(length))),
];

/** A row for each fault and, where the history has calls enough, how the clients fared under it. */
export function FaultTable({ faults, recoveries }: { faults: ShownFault[]; recoveries?: RecoveryFigures[] }) {
  const fared = ['Errors', 'Longest without a success', 'First success after healing', 'Last error after healing'];
  const rows = faults.map(({ name, description, from, to, landed, healed }, i) => [
    moment(from, 1),
    [<b>{name}</b>, ` ${description}`, landed === false && <span class="status inconclusive"> (never landed)</span>],
    healed ? duration(to - from) : 'to the end',
    ...(recoveries ? recoveryTexts(recoveries[i]) : []),
  ]);
  const headings = ['At', 'Fault', 'Lasted', ...(recoveries ? fared : [])];
  return <Table name="recoveries" headings={headings} classes={{ Fault: 'wide' }} rows={rows} />;
}

const dashes = { ok: undefined, fail: [6, 3], info: [2, 2] };

export function LoadView(props: LoadViewProps) {
  const { section, load } = props;
  return (
    <section>
      <h2>
        {section.faults.length > 0 ? 'Speed and recovery' : 'Speed'}{' '}
        {section.faults.length > 0 && <span class="quiet">each fault is counted up to the start of the next</span>}
      </h2>
      <div class="card">
        <div class="plots">
          <Plot
            {...props}
            title="Operations a second"
            series={outcomes.map((outcome) => ({
              label: outcomeWords[outcome],
              values: load.perSecond[outcome],
              ink: outcome === 'ok' ? 'ok' : outcome === 'fail' ? 'quiet' : 'inconclusive',
              dash: dashes[outcome],
            }))}
            scale={{}}
            format={(value) => number(Math.round(value * 10) / 10)}
          />
          <Plot
            {...props}
            title="Latency"
            series={[
              { label: 'median', values: load.medianMs, ink: 'ok' },
              { label: '99th percentile', values: load.p99Ms, ink: 'quiet', dash: dashes.fail },
            ]}
            scale={{ distr: 3, log: 10, range: (_, least, most) => uPlot.rangeLog(least, most, 10, true) }}
            format={(ms) => duration(ms * 1e6)}
          />
        </div>
        {section.faults.length > 0 && <FaultTable faults={section.faults} recoveries={load.recoveries} />}
      </div>
    </section>
  );
}
