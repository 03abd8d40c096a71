// Works out where a script needs hooks. It runs after acorn.js in a realm of its own, and its value is the
// function that the agents call. plan.h describes the result, and plan.cpp has the text of each edit.
/* global acorn */

(() => {
  'use strict';

  /**
   * @typedef {import('acorn').AnyNode} Node
   * @typedef {import('acorn').Function} FunctionNode
   * @typedef {{ index: number, suspends: boolean, awaitsResult: boolean, problem: string, hasEval: boolean,
   *   names: Set<string>, declarations: Set<Node> }} Scope  Of one function. `names` are declared in it by other
   *   means than `declarations`, the functions at its top level.
   */

  // In the order of plan.h.
  const [ENTER, LEAVE, ENTER_ARROW, LEAVE_ARROW, SUSPEND, RESUME, CLOSE, CLOSE_TWICE, SEMICOLON, RESUME_BLOCK,
    SUSPEND_SEQUENCE, TRY, FINALLY_RESUME, ITERATION_START, ITERATION_END] = Array(15).keys();

  /** @param {Node} node @returns {Node} */
  const unwrapped = (node) => (node.type === 'ParenthesizedExpression' ? unwrapped(node.expression) : node);

  /** @param {Node} node @returns {Node} */
  const unlabelled = (node) => (node.type === 'LabeledStatement' ? unlabelled(node.body) : node);

  /** @param {Node | null} pattern @param {Set<string>} names */
  function addNames(pattern, names) {
    switch (pattern?.type) {
      case 'Identifier': return void names.add(pattern.name);
      case 'AssignmentPattern': return void addNames(pattern.left, names);
      case 'RestElement': return void addNames(pattern.argument, names);
      case 'Property': return void addNames(pattern.value, names);
      case 'ArrayPattern': return pattern.elements.forEach((part) => addNames(part, names));
      case 'ObjectPattern': return pattern.properties.forEach((part) => addNames(part, names));
    }
  }

  /**
   * As "a.b.c", without `this`, `prototype`, `exports` and what is computed.
   * @param {Node} node @returns {string}
   */
  function pathOf(node) {
    if (node.type === 'Identifier') return node.name;
    if (node.type === 'PrivateIdentifier') return `#${node.name}`;
    if (node.type === 'Literal') return String(node.value);
    if (node.type !== 'MemberExpression' || (node.computed && node.property.type !== 'Literal')) return '';
    const owner = pathOf(node.object).replace(/\.prototype$|^(module\.)?exports$/, '');
    return (owner && `${owner}.`) + pathOf(node.property);
  }

  class Planner {
    /** @type {{ name: string, start: number, scope: Scope }[]} */
    functions = [];
    /** @type {number[][]} Position, kind and function; those of one position are in their order. */
    edits = [];
    /** @type {Map<Node, string>} What anonymous functions and classes are called. */
    names = new Map();
    /** @type {Scope | null} */
    scope = null;
    /** @type {{ end: number, scope: Scope } | null} The last expression that an edit has made a call of. */
    lastCall = null;
    /** Why no function in the current node can be traced, or "". */
    obstacle = '';

    /** @param {string} source @param {Set<number>} insertedSemicolons */
    constructor(source, insertedSemicolons) {
      this.source = source;
      this.insertedSemicolons = insertedSemicolons;
    }

    /** @param {number} position @param {number} kind */
    edit(position, kind, scope = this.scope) {
      if (scope) this.edits.push([position, kind, scope.index]);
    }

    /** @param {Node | null | undefined} value @param {string} name */
    name(value, name) {
      if (value && name && !this.names.has(unwrapped(value))) this.names.set(unwrapped(value), name);
    }

    /** @param {{ key: Node, computed: boolean, kind?: string }} member */
    memberName({ key, computed, kind }, owner = '') {
      const own = computed && key.type !== 'Literal' ? `[${this.source.slice(key.start, Math.min(key.end, key.start + 60))}]` : pathOf(key);
      return (kind === 'get' || kind === 'set' ? `${kind} ` : '') + (owner && `${owner}.`) + own;
    }

    /** @param {Node} node */
    visitChildren(node) {
      for (const value of Object.values(node)) {
        if (typeof value !== 'object' || value === null) continue;
        if (!Array.isArray(value)) {
          if (value.type) this.visit(value);
        } else {
          for (const element of value) if (element) this.visit(element);
        }
      }
    }

    /** @param {Node} node */
    visit(node) {
      const { scope } = this;
      switch (node.type) {
        case 'Identifier':
        case 'Literal':
          return;
        case 'FunctionDeclaration':
          if (node.id && !scope?.declarations.has(node)) scope?.names.add(node.id.name);
          return this.visitFunction(node);
        case 'FunctionExpression':
        case 'ArrowFunctionExpression':
          return this.visitFunction(node);
        case 'AwaitExpression':
        case 'YieldExpression':
          return this.visitSuspension(node);
        case 'LabeledStatement':
        case 'ForOfStatement': {
          const loop = unlabelled(node);
          if (scope && loop.type === 'ForOfStatement' && loop.await) return this.visitAwaitingLoop(node, loop);
          break;
        }
        case 'TryStatement':
          // A rejection, or a call of throw() or return(), resumes the function here.
          for (const block of [node.handler?.body, node.finalizer]) if (block && scope?.suspends) this.edit(block.start + 1, RESUME_BLOCK);
          break;
        case 'ReturnStatement':
          if (!node.argument || !scope?.awaitsResult) break;
          this.edit(node.argument.start, SUSPEND_SEQUENCE);
          this.visit(node.argument);
          this.endCall(node.argument.end, CLOSE_TWICE);
          return this.endStatement(node);
        case 'WithStatement': {
          this.visit(node.object);
          const { obstacle } = this;
          this.obstacle = 'it is inside a with statement';
          if (scope?.suspends) scope.problem ||= 'it has a with statement';
          this.visit(node.body);
          this.obstacle = obstacle;
          return;
        }
        default:
          this.noteNames(node);
      }
      this.visitChildren(node);
      if (this.lastCall?.end === node.end && /(Statement|Declaration)$/.test(node.type)) this.endStatement(node);
    }

    /** @param {Node} node */
    noteNames(node) {
      const { scope } = this;
      switch (node.type) {
        case 'VariableDeclaration':
          if (scope && node.kind === 'var') node.declarations.forEach(({ id }) => addNames(id, scope.names));
          if (scope && node.kind === 'await using') scope.problem ||= 'it has an await using declaration';
          break;
        case 'CallExpression': {
          const callee = unwrapped(node.callee);
          if (scope && callee.type === 'Identifier' && callee.name === 'eval') scope.hasEval = true;
          break;
        }
        case 'VariableDeclarator': return this.name(node.init, pathOf(node.id));
        case 'AssignmentExpression':
        case 'AssignmentPattern': return this.name(node.right, pathOf(node.left));
        case 'Property': return this.name(node.value, this.memberName(node));
        case 'ExportDefaultDeclaration': return this.name(node.declaration, 'default');
        case 'ClassDeclaration':
        case 'ClassExpression': {
          const owner = node.id?.name ?? this.names.get(node) ?? '';
          for (const member of node.body.body) {
            if (member.type === 'StaticBlock') continue;
            const isConstructor = member.type === 'MethodDefinition' && member.kind === 'constructor';
            this.name(member.value, isConstructor ? owner : this.memberName(member, owner));
          }
        }
      }
    }

    /** @param {number} end @param {number} kind */
    endCall(end, kind) {
      this.edit(end, kind);
      if (this.scope) this.lastCall = { end, scope: this.scope };
    }

    /**
     * A bracket on the next line would continue a call, where it did not continue a bare `yield`.
     * @param {Node} node
     */
    endStatement(node) {
      if (this.lastCall?.end === node.end && this.insertedSemicolons.has(node.end)) this.edit(node.end, SEMICOLON, this.lastCall.scope);
      this.lastCall = null;
    }

    /** @param {import('acorn').AwaitExpression | import('acorn').YieldExpression} node */
    visitSuspension(node) {
      this.edit(node.start, RESUME);
      this.edit(node.argument?.start ?? node.end, SUSPEND);
      if (node.argument) this.visit(node.argument);
      this.endCall(node.end, CLOSE_TWICE);
    }

    /** @param {Node} labelled @param {import('acorn').ForOfStatement} loop */
    visitAwaitingLoop(labelled, loop) {
      this.edit(labelled.start, TRY);
      this.visit(loop.left);
      this.edit(loop.right.start, SUSPEND);
      this.visit(loop.right);
      this.edit(loop.right.end, CLOSE);
      this.edit(loop.body.start, ITERATION_START);
      this.visit(loop.body);
      this.edit(loop.end, ITERATION_END);
      this.edit(loop.end, FINALLY_RESUME);
    }

    /** @param {Node & FunctionNode} node */
    visitFunction(node) {
      const { body } = node;
      const statements = body.type === 'BlockStatement' ? body.body : [];
      const directives = statements.filter((statement) => 'directive' in statement);
      const declarations = statements.map(unlabelled).filter((statement) => statement.type === 'FunctionDeclaration');
      const outer = { scope: this.scope, obstacle: this.obstacle };
      if (directives.some((statement) => 'directive' in statement && statement.directive === 'use asm')) this.obstacle = 'it is asm.js';

      /** @type {Scope} */
      const scope = {
        index: this.functions.length,
        suspends: node.async || node.generator,
        awaitsResult: node.async && node.generator,
        problem: this.obstacle,
        hasEval: false,
        names: new Set(),
        declarations: new Set(declarations),
      };
      // As for the engines, it starts at its parameters.
      const start = node.type === 'ArrowFunctionExpression' ? node.start : this.source.indexOf('(', node.id?.end ?? node.start);
      this.functions.push({ name: node.id?.name ?? this.names.get(node) ?? '(anonymous)', start, scope });
      this.scope = scope;
      for (const parameter of node.params) {
        addNames(parameter, scope.names);
        this.visit(parameter);
      }
      const isBlock = body.type === 'BlockStatement';
      this.edit(isBlock ? (directives.at(-1)?.end ?? body.start + 1) : body.start, isBlock ? ENTER : ENTER_ARROW);
      this.visit(body);
      this.edit(isBlock ? body.end - 1 : body.end, isBlock ? LEAVE : LEAVE_ARROW);
      Object.assign(this, outer);
      if (this.lastCall?.scope === scope) this.lastCall = null;

      // Inside a try block, function declarations are like `let`, and so cannot share their name.
      for (const { id } of declarations) {
        if (!id) continue;
        if (scope.names.has(id.name) || id.name === 'arguments') scope.problem ||= `it declares ${id.name} twice`;
        if (scope.hasEval) scope.problem ||= 'it both declares functions and calls eval';
        scope.names.add(id.name);
      }
      scope.names.clear();
    }

    /** @returns {string} */
    describe() {
      const lineStarts = [0];
      for (const { index, 0: text } of this.source.matchAll(/\r\n?|[\n\u2028\u2029]/g)) lineStarts.push(index + text.length);
      const lines = this.functions.map(({ name, start, scope }) => {
        let line = 0;
        for (let step = 2 ** 30; step >= 1; step /= 2) if (line + step < lineStarts.length && lineStarts[line + step] <= start) line += step;
        return `F ${line + 1} ${start - lineStarts[line] + 1} ${+scope.suspends} ${scope.problem}\t${name.replace(/\s/g, ' ')}\n`;
      });
      return lines.join('') + this.edits.sort((a, b) => a[0] - b[0]).map((edit) => `E ${edit.join(' ')}\n`).join('');
    }
  }

  /** @param {string} source @param {boolean} isModule @returns {string} */
  return (source, isModule) => {
    const insertedSemicolons = new Set();
    const options = {
      ecmaVersion: /** @type {const} */ ('latest'),
      sourceType: isModule ? /** @type {const} */ ('module') : /** @type {const} */ ('script'),
      allowHashBang: true,
      allowReturnOutsideFunction: !isModule,
      preserveParens: true,
      onInsertedSemicolon: (/** @type {number} */ end) => insertedSemicolons.add(end),
    };
    try {
      const planner = new Planner(source, insertedSemicolons);
      planner.visit(acorn.parse(source, options));
      return planner.describe();
    } catch (error) {
      // Running out of stack depends on the caller, so it must not be remembered.
      const isLasting = error instanceof SyntaxError && !/stack space/.test(error.message);
      return `${isLasting ? 'X' : 'T'} ${String(error instanceof Error ? error.message : error).replace(/\s/g, ' ')}\n`;
    }
  };
})();
