// Allocates known numbers of objects with known fates.
import System from 'system';

class Small { a = 1; b = 2; }
class Short { a = 1; }
class Medium { a = 1; }
class Immortal { a = 1; }
class Answer { text = new Array(200).fill(0); }
class Audit { a = 1; }

const sink = new Array(64).fill(null);
const kept = [];
globalThis.kept = kept;

function makeSmall(count) {
  for (let i = 0; i < count; i++) sink[i & 63] = new Small();
}

function makeLarge(count) {
  for (let i = 0; i < count; i++) sink[i & 63] = new Array(500);
}

function make(Type, count) {
  const list = [];
  for (let i = 0; i < count; i++) list.push(new Type());
  return list;
}

function audit() {
  for (let i = 0; i < 20; i++) kept.push(new Audit());
}

function serve(leaks) {
  const cache = [];
  for (let request = 1; request <= 6000; request++) {
    cache[request % 500] = new Answer();
    if (leaks) audit();
    if (request % 1500 === 0) System.gc();
  }
}

const modes = {
  counts() {
    makeSmall(4_000_000);
    makeLarge(40_000);
  },

  lives() {
    const mediums = [];
    for (let round = 0; round < 15; round++) {
      make(Short, 2000);
      mediums[round % 6] = round < 9 ? make(Medium, 2000) : null;
      if (round < 9) kept.push(make(Immortal, 2000));
      if (round >= 5) mediums[(round - 5) % 6] = null;
      System.gc();
    }
  },

  leak: () => serve(true),
  tight: () => serve(false),
};
modes[System.programArgs[0]]();
