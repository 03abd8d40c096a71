// Decodes OTLP profiles with protoc, by OpenTelemetry's own schema, and checks the schema's rules on the way.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fileWith, onPath, succeed, testWith, tools } from './harness.mjs';

// OpenTelemetry's Python package has no .proto files, but each module holds its file's compiled descriptor.
const modules = ['common/v1/common', 'resource/v1/resource', 'profiles/v1development/profiles', 'collector/profiles/v1development/profiles_service'];
const sourceOf = (name) => path.join(tools, 'conda/otlp/opentelemetry/proto', `${name}_pb2.py`);

export const testWithSchema = (name, body) => testWith(onPath('protoc') && fs.existsSync(sourceOf(modules[0])), "protoc or OpenTelemetry's schema", name, body);

/** The bytes of a string literal, as Python and protoc escape them. */
function unescape(text) {
  const byteOf = (escape) => ({ n: 10, r: 13, t: 9 })[escape] ?? (/^x/.test(escape) ? parseInt(escape.slice(1), 16) : /^\d/.test(escape) ? parseInt(escape, 8) : escape.charCodeAt(0));
  return Buffer.from(text.replace(/\\(x[0-9a-f]{2}|[0-7]{3}|.)/g, (_, escape) => String.fromCharCode(byteOf(escape))), 'latin1');
}

const varint = (number) => (number < 128 ? [number] : [128 | (number & 127), ...varint(number >> 7)]);

/** A protobuf field that holds a string or a message. */
export const field = (number, content) => Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(Buffer.from(content).length)]), Buffer.from(content)]);

let descriptors;
function protoc(action, input) {
  descriptors ??= fileWith(Buffer.concat(modules.map((name) => field(1, unescape(/AddSerializedFile\(b'(.*)'\)/.exec(fs.readFileSync(sourceOf(name), 'latin1'))[1])))));
  return succeed(['protoc', `--descriptor_set_in=${descriptors}`, action], { input, encoding: 'buffer' }).stdout;
}

const SERVICE = 'opentelemetry.proto.collector.profiles.v1development';
export const FILE = 'opentelemetry.proto.profiles.v1development.ProfilesData';
export const REQUEST = `${SERVICE}.ExportProfilesServiceRequest`;
export const encodeResponse = (text) => protoc(`--encode=${SERVICE}.ExportProfilesServiceResponse`, Buffer.from(text));

/** Each message becomes an object, and each of its fields an array. */
function parseText(text) {
  const open = [{}];
  for (const line of text.split('\n').map((each) => each.trim()).filter(Boolean)) {
    if (line === '}') {
      open.pop();
      continue;
    }
    const [, name, value] = /^([a-z_]+)(?: \{|: (.*))$/.exec(line) ?? assert.fail(`the schema has no such field: ${line}`);
    const parsed = value === undefined ? {} : value[0] === '"' ? unescape(value.slice(1, -1)) : Number(value);
    (open.at(-1)[name] ??= []).push(parsed);
    if (value === undefined) open.push(parsed);
  }
  return open[0];
}

/** Returns the resources, each as {attributes, profiles}. The profiles are by sample type. A stack is outermost first. */
export function decodeProfiles(bytes, type) {
  const data = parseText(protoc(`--decode=${type}`, bytes).toString('latin1'));
  const [dictionary] = data.dictionary;
  const zeros = { string_table: Buffer.alloc(0), link_table: { trace_id: [Buffer.alloc(16)], span_id: [Buffer.alloc(8)] } };
  const unused = {};
  for (const name of ['mapping', 'location', 'function', 'link', 'string', 'attribute', 'stack'].map((each) => `${each}_table`)) {
    const table = dictionary[name];
    assert.deepEqual(table[0], zeros[name] ?? {}, `${name} does not start with its zero value`);
    assert.equal(new Set(table.map((entry) => JSON.stringify(entry))).size, table.length, `${name} has duplicates`);
    unused[name] = new Set([...table.keys()].slice(1));
  }
  const entry = (name, index = 0) => {
    unused[`${name}_table`].delete(index);
    return dictionary[`${name}_table`][index] ?? assert.fail(`there is no ${name} ${index}`);
  };
  const text = (indexes) => entry('string', indexes?.[0]).toString();
  const valueOf = ({ value: [value] }) => value.string_value?.[0].toString() ?? value.int_value[0];
  const unique = (pairs) => {
    assert.equal(new Map(pairs).size, pairs.length, 'an attribute is there twice');
    return Object.fromEntries(pairs);
  };
  const frameOf = (index) => {
    const [line] = entry('location', index).lines;
    const source = entry('function', line.function_index[0]);
    return { name: text(source.name_strindex), file: text(source.filename_strindex), start: source.start_line?.[0], line: line.line?.[0] };
  };
  const sampleOf = (sample) => ({
    stack: entry('stack', sample.stack_index[0]).location_indices.map(frameOf).reverse(),
    attributes: unique(sample.attribute_indices.map((index) => entry('attribute', index)).map((each) => [text(each.key_strindex), valueOf(each)])),
    value: sample.values.length === 1 ? sample.values[0] : assert.fail('a sample has several values'),
  });
  const profileOf = ({ sample_type: [kind], period_type: [periodKind], samples = [], profile_id: [id], ...rest }) => {
    assert.equal(new Set(samples.map((each) => `${each.stack_index} ${each.attribute_indices}`)).size, samples.length, 'two samples have one identity');
    assert.ok(id.length === 16 && id.some(Boolean));
    const decoded = samples.map(sampleOf);
    return [text(kind.type_strindex), {
      unit: text(kind.unit_strindex), id: id.toString('hex'), time: rest.time_unix_nano?.[0], duration: rest.duration_nano?.[0],
      period: [rest.period?.[0], text(periodKind.type_strindex), text(periodKind.unit_strindex)],
      samples: decoded, total: decoded.reduce((sum, each) => sum + each.value, 0),
    }];
  };
  const resources = data.resource_profiles.map(({ resource: [resource], scope_profiles: [scope] }) => {
    assert.equal(scope.scope[0].name[0].toString(), 'jitscope');
    return { attributes: unique((resource.attributes ?? []).map((each) => [each.key[0].toString(), valueOf(each)])), profiles: unique(scope.profiles.map(profileOf)) };
  });
  for (const [name, indexes] of Object.entries(unused)) assert.deepEqual([...indexes], [], `${name} has orphans`);
  return resources;
}
