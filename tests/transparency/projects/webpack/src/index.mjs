import { createElement } from 'react';
import { makeCity } from '../routes/city.mjs';

export async function DepotList({ side }) {
  const { describe, rankDepots } = await import('../routes/route.mjs');
  const items = rankDepots(makeCity(side)).map((depot) => createElement('li', { key: depot.corner }, describe(depot)));
  return createElement('ol', null, items);
}

globalThis.DepotList = DepotList;
