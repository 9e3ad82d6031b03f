// Line icons on a grid of 20.

const PATHS = {
  move: "M10 2v16M2 10h16M7.5 4.5 10 2l2.5 2.5M7.5 15.5 10 18l2.5-2.5M4.5 7.5 2 10l2.5 2.5M15.5 7.5 18 10l-2.5 2.5",
  path: "M5.5 14.5 8 8l5 4 1.8-6M2 16a2 2 0 1 0 4 0 2 2 0 1 0-4 0M13.5 4a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  why: "M2 10a8 8 0 1 0 16 0 8 8 0 1 0-16 0M7.6 8a2.4 2.4 0 1 1 3.5 2.1c-.7.4-1.1.8-1.1 1.5M10 14.2v.1",
  crate: "M10 2l7 3.7v8.6L10 18l-7-3.7V5.7zM3 5.7l7 3.8 7-3.8M10 9.5V18",
  door: "M5 18V2.5h10V18M2.5 18h15M12 10v1",
  volume: "M3 6.5V3h3.5M13.5 3H17v3.5M17 13.5V17h-3.5M6.5 17H3v-3.5M7 11l4-4M9 13l4-4",
  link: "M4 13C5 2 15 2 16 13M2 15a2 2 0 1 0 4 0 2 2 0 1 0-4 0M14 15a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  crowd:
    "M4.8 6.5a2.7 2.7 0 1 0 5.4 0 2.7 2.7 0 1 0-5.4 0M2 17c0-6.5 11-6.5 11 0M13 4a2.6 2.6 0 0 1 0 5M15 12.5c2 .7 3 2.2 3 4.5",
  walk: "M6 6a4 4 0 0 1 8 0v8a4 4 0 0 1-8 0zM10 6.5h4",
  open: "M2.5 16V4h5l2 2.5h8V16z",
  copy: "M7 7h10v10H7zM4.5 13H3V3h10v1.5",
  fit: "M3 7.5V3h4.5M12.5 3H17v4.5M17 12.5V17h-4.5M7.5 17H3v-4.5",
  cut: "M2 11h16M5 14v3.5h10V14M5 8V6.5L10 2.5l5 4V8",
  close: "M5 5l10 10M15 5 5 15",
  logo: "M10 6.5 19 12l-9 5.5L1 12zM10 2v10",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
