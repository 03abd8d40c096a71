// The page's entry point: it decodes the embedded data, and starts the app.
import { App } from './app';
import { load } from './data';

load().then(
  () => new App(),
  (error: unknown) => document.body.replaceChildren(`This page cannot be read; it may have been damaged on its way, or the browser is from before 2023 (${error}).`),
);
