import { makeCity } from '../routes/city.mjs';
import { describe, rankDepots } from '../routes/route.mjs';
import { Shortlist } from './shortlist';

export default function Page() {
  return <Shortlist lines={rankDepots(makeCity(8)).map(describe)} />;
}
