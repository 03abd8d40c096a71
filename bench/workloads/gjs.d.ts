declare function print(...values: unknown[]): void;
declare const imports: { gi: { GLib: { getenv(name: string): string | null } } };
