// A binary gets its own names or none, whatever happens to its path.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, fileWith, record, scratch, succeed } from './harness.mjs';

const twin = fileWith(`/* Computes for 100 ms in a function that is called NAME. LETTER gives it a build id of its own. */
#include <time.h>

static void NAME(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
    for (volatile int i = 0; i < 100000 + LETTER; ++i) continue;
  }
}

void run(void) { NAME(); }
`, 'twin.c');

const loader = fileWith(`/* Takes its arguments as steps: "open PATH", "close", "cd FOLDER", "sh COMMAND", and "run", which calls that
 * function of the open library, or else its own. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void run(void);

int main(int argc, char** argv) {
  void* library = NULL;
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    if (strncmp(step, "open ", 5) == 0 && (library = dlopen(step + 5, RTLD_NOW)) == NULL) return 1;
    if (strcmp(step, "close") == 0 && dlclose(library) != 0) return 1;
    if (strncmp(step, "cd ", 3) == 0 && chdir(step + 3) != 0) return 1;
    if (strncmp(step, "sh ", 3) == 0 && system(step + 3) != 0) return 1;
    if (strcmp(step, "run") == 0) (library != NULL ? (void (*)(void))dlsym(library, "run") : run)();
  }
  return 0;
}
`, 'loader.c');

for (const [label, id] of [['with a build id', 'sha1'], ['without a build id', 'none']]) {
  // The two libraries have one size and layout, and their busy functions have different names.
  let built;
  function folder() {
    if (!built) {
      const cwd = (built = scratch());
      for (const name of ['first', 'other']) succeed(['gcc', '-shared', '-fPIC', `-Wl,--build-id=${id}`, `-DNAME=${name}`, `-DLETTER='${name[0]}'`, twin, '-o', `${name}.so`], { cwd });
      for (const name of ['first', 'other']) succeed(['gcc', `-Wl,--build-id=${id}`, `-DNAME=${name}`, `-DLETTER='${name[0]}'`, loader, twin, '-o', name], { cwd });
    }
    const copy = scratch();
    fs.cpSync(built, copy, { recursive: true });
    fs.copyFileSync(path.join(copy, 'first.so'), path.join(copy, 'plugin.so'));
    fs.mkdirSync(path.join(copy, 'elsewhere'));
    fs.copyFileSync(path.join(copy, 'other.so'), path.join(copy, 'elsewhere/plugin.so'));
    return copy;
  }

  /** The milliseconds of each name. Each `run` takes 100. */
  function namesOf(command) {
    const top = record(command, { cwd: folder(), flags: ['--program', 'first'] }).top();
    const ms = (pattern) => top.sum('self', (row) => pattern.test(row.name)) / 1e6;
    return { first: ms(/^first$/), other: ms(/^other$/), all: ms(/^(first|other|\[unknown in .*)$/) };
  }

  function assertNames(command, first, other) {
    const found = namesOf(command);
    assertNear(found.first, first, first && 30, 'first');
    assertNear(found.other, other, other && 30, 'other');
  }

  test(`a library keeps its names when the program leaves its folder, ${label}`, () => {
    assertNames(['./first', 'open ./plugin.so', 'cd elsewhere', 'run'], 100, 0);
  });

  test(`a library keeps its names when it is renamed, or its link is turned to another, ${label}`, () => {
    assertNames(['./first', 'open ./plugin.so', 'sh mv plugin.so old.so; cp other.so plugin.so', 'run'], 100, 0);
    assertNames(['sh', '-c', 'ln -s first.so link.so; ./first "open $PWD/link.so" "sh ln -sf other.so link.so" run'], 100, 0);
  });

  test(`a binary that is replaced or deleted as it runs never gets another's names, ${label}`, () => {
    for (const steps of [['open ./plugin.so', 'sh mv other.so plugin.so'], ['open ./plugin.so', 'sh rm plugin.so'], ['sh mv other first']]) {
      const { other, all } = namesOf(['./first', ...steps, 'run']);
      assert.equal(other, 0, steps.join());
      assertAtLeast(all, 70, steps.join());
    }
  });

  test(`a library that is rebuilt and loaded again gets its new names, ${label}`, () => {
    for (const tool of ['mv', 'cp']) {
      assertNames(['./first', 'open ./plugin.so', 'run', 'close', `sh sleep 0.5; ${tool} other.so plugin.so`, 'open ./plugin.so', 'run'], 100, 100);
    }
  });

  test(`a program that is rebuilt between two runs has the names of each, ${label}`, () => {
    assertNames(['sh', '-c', './first run; sleep 0.5; mv other first; ./first run'], 100, 100);
  });
}
