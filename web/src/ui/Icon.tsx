const PATHS = {
  upload: "M12 16V4m-5 5 5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12m-5-5 5 5 5-5M4 17v3h16v-3",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h7",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  close: "m6 6 12 12M18 6 6 18",
  pass: "m5 13 4 4L19 7",
  fail: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9 9l6 6m0-6-6 6",
  warning: "M12 4 2.5 20h19zM12 10v4m0 3v.1",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18m0 8v5m0-8v.1",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8m0-6v2m0 16v2M2 12h2m16 0h2M5 5l1.5 1.5m11 11L19 19M5 19l1.5-1.5m11-11L19 5",
  moon: "M20 14A8 8 0 0 1 10 4a8 8 0 1 0 10 10",
  back: "m14 6-6 6 6 6",
  next: "m10 6 6 6-6 6",
  play: "M8 5v14l11-7z",
  pause: "M9 5v14M15 5v14",
  grip: "m9 8-4 4 4 4m6-8 4 4-4 4",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx="7" />
      <path d="M4 24c4 0 3-9 6.5-9s2 7 5 7 2-14 6-14 2.5 16 6.5 16" />
    </svg>
  );
}
