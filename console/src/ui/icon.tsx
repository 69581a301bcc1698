const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';

const PATHS = {
  alert: `${CIRCLE}M12 7.5v5.5M12 16.4v.1`,
  back: 'M15 5l-7 7 7 7',
  ban: `${CIRCLE}M5.7 5.7l12.6 12.6`,
  chart: 'M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6',
  chat: 'M6 4.5h12a2.5 2.5 0 0 1 2.5 2.5v7a2.5 2.5 0 0 1-2.5 2.5h-7l-4.5 4v-4H6A2.5 2.5 0 0 1 3.5 14V7A2.5 2.5 0 0 1 6 4.5',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  clip: 'M17 8v8a5 5 0 0 1-10 0V6.5a3.5 3.5 0 0 1 7 0V15.5a1.75 1.75 0 0 1-3.5 0V8',
  clock: `${CIRCLE}M12 7v5l3.5 2`,
  close: 'M6 6l12 12M18 6L6 18',
  copy: 'M9 9h11v11H9zM15 5.5V4H4v11h1.5',
  diff: 'M12 4v9M7.5 8.5h9M7.5 18.5h9',
  down: 'M12 5v14M6 13l6 6 6-6',
  download: 'M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14',
  eye: 'M2.5 12C5 7.5 8.3 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-5.8 6.5-9.5 6.5S5 16.5 2.5 12M12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5',
  forward: 'M9 5l7 7-7 7',
  globe: `${CIRCLE}M3 12h18M12 3c-5 5.5-5 12.5 0 18M12 3c5 5.5 5 12.5 0 18`,
  image: 'M4 5h16v14H4zM4 16l5-5 4 4 2.5-2.5L20 17',
  list: 'M8.5 6.5H20M8.5 12H20M8.5 17.5H20M4.5 6.5h.1M4.5 12h.1M4.5 17.5h.1',
  more: 'M5 12h.5M11.75 12h.5M18.5 12h.5',
  plane: 'M21 3L3 10.5l7.5 3 3 7.5zM10.5 13.5L21 3',
  plus: 'M12 5v14M5 12h14',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5L20 20',
  server: 'M4 4.5h16v6H4zM4 13.5h16v6H4zM7.5 7.5h.1M7.5 16.5h.1',
  shield: 'M12 3l7.5 3v5.5c0 4.5-3 8-7.5 9.5-4.5-1.5-7.5-5-7.5-9.5V6zM9 12l2.2 2.2L15 10',
  sliders: 'M4 8h9M17 8h3M4 16h3M11 16h9M15 5.5v5M9 13.5v5',
  stop: 'M7 5h10a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2',
  sun: 'M3 19h18M7 15.5a5 5 0 0 1 10 0M12 4.5v2.5M4.5 8l1.8 1.8M19.5 8l-1.8 1.8',
  timeline: 'M4 6h8M9 12h11M7 18h6',
  undo: 'M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10',
  up: 'M12 19V5M6 11l6-6 6 6',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
