export { renderBatch } from '../results/render/terminal.ts';
export { printGate as closeGate } from './print-gate.ts';
