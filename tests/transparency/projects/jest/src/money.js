function parseCents(text) {
  const match = /^(-?)(\d+)\.(\d\d)$/.exec(text);
  if (!match) throw new SyntaxError(`not an amount: ${text}`);
  return (match[1] ? -1 : 1) * (100 * match[2] + Number(match[3]));
}

const formatCents = (cents) => (cents / 100).toFixed(2);

function split(cents, ways) {
  return Array.from({ length: ways }, () => Math.floor(cents / ways));
}

function withInterest(cents, percent) {
  return Math.round(cents * (1 + percent / 100));
}

module.exports = { parseCents, formatCents, split, withInterest };
