import { timesFrom } from '../routes/route.mjs';

export type City = Map<string, { to: string; time: number }[]>;

export enum Ticket {
  Adult,
  Child,
  Staff,
}

export function fare(city: City, from: string, to: string, ticket: Ticket = Ticket.Adult): number {
  const cents = 200 + 10 * timesFrom(city, from).get(to);
  switch (ticket) {
    case Ticket.Child:
      return cents / 2;
    case Ticket.Staff:
      return 0;
    default:
      return cents;
  }
}
