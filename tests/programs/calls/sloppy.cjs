#!/usr/bin/env node
/* eslint-disable -- It is made of what linters warn of. */
var log = function () { (globalThis.print ?? console.log)(Array.from(arguments, String).join(' ')) };

function strict() { 'other'
  "use strict"
  return this }
function onlyDirective() { 'use strict' }
function sloppy(a) { arguments[0] = 2; return [a, typeof this, arguments.callee.name, sloppy.caller.name] }
function caller() { return sloppy(1) }
log(strict(), onlyDirective(), caller());

function blocks() { var before = typeof inner; { function inner() {} } return before + typeof inner }
function shadows() { function same() { return 1 } { function same() { return 2 } } return same() }
function parameter(same) { function same() {} return typeof arguments[0] }
function evaluates() { function made() {} eval('var made = 1'); return made }
function labelled() { return inner(); label: function inner() { return 3 } }
function scoped() { with (new Proxy({}, { has: (_, name) => (log('has', name), false) })) return (function () { return 4 })() }
function Asm() { 'use asm'; function add(a) { a = a | 0; return (a + 1) | 0 } return { add: add } }
log(blocks(), shadows(), parameter(1), evaluates(), labelled(), scoped(), Asm().add(1));

function overflow() { overflow() }
try { overflow() } catch (error) { log(error.name) }
log(strict, onlyDirective, labelled, new Error().stack.replace(/:(\d+):\d+/g, ':$1'));
