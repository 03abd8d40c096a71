declare function print(...values: unknown[]): void;
declare const ARGV: string[];
declare const imports: {
  system: { programPath: string };
  gi: {
    GLib: {
      getenv(name: string): string | null;
      file_get_contents(file: string): [boolean, Uint8Array];
      path_get_dirname(file: string): string;
    };
  };
};
