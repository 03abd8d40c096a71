declare function print(...values: unknown[]): void;
