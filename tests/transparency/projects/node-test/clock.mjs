export function parseTime(text) {
  const [, hours, minutes] = /^(\d\d):(\d\d)$/.exec(text) ?? [];
  if (hours === undefined) {
    throw new SyntaxError(`not a time: ${text}`);
  }
  return 60 * hours + Number(minutes);
}

export const formatTime = (minutes) => [Math.floor(minutes / 60) % 24, minutes % 60].map((part) => `${part}`.padStart(2, '0')).join(':');

export function isNight(minutes) {
  return minutes < 300 || minutes >= 1380;
}
