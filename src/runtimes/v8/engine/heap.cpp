#include "v8/engine/heap.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace jitscope::v8 {
namespace {

// Bits of a string's instance type.
constexpr int kFirstNonString = 0x80;
constexpr int kRepresentationMask = 0x07;
constexpr int kOneByte = 0x08;
constexpr int kUncachedExternal = 0x10;
enum Representation { kSequential = 0, kCons = 1, kExternal = 2, kSliced = 3, kThin = 5 };

template <class T>
T load(uint64_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

bool is_string(Object object) { return object && object.type() < kFirstNonString; }
size_t string_length(Object string) { return load<uint32_t>(string.address() + offset::kStringLength); }

// The type of an object, if it and its map can be read; otherwise -1.
int probe_type(Tagged value) {
  Tagged map = 0;
  uint16_t type = 0;
  const bool ok = Object(value) && try_read(Object(value).address(), &map, sizeof map) && Object(map) &&
                  try_read(Object(map).address() + offset::kMapInstanceType, &type, sizeof type);
  return ok ? type : -1;
}

}  // namespace

Tagged Object::word(int offset) const { return address_ != 0 ? load<Tagged>(address_ + offset) : 0; }

int Object::type() const {
  const Object map = field(0);
  return map ? load<uint16_t>(map.address() + offset::kMapInstanceType) : -1;
}

size_t Object::length() const { return address_ != 0 ? load<uint32_t>(address_ + offset::array_length) : 0; }

std::span<const Tagged> Object::elements() const {
  return {reinterpret_cast<const Tagged*>(address_ + offset::kArrayData), length()};
}

FlatString flat_string(Object string) {
  if (!is_string(string)) return {};
  const size_t length = string_length(string);
  for (size_t skip = 0; is_string(string) && skip + length <= string_length(string);) {
    const int type = string.type();
    const int representation = type & kRepresentationMask;
    if (representation == kSequential || representation == kExternal) {
      if (representation == kExternal && (type & kUncachedExternal) != 0) break;
      const uint64_t data = representation == kExternal ? string.word(offset::kStringSecond)
                                                        : string.address() + offset::kStringData;
      if (data == 0) break;
      if ((type & kOneByte) != 0) return {.latin1 = {reinterpret_cast<const char*>(data) + skip, length}};
      return {.utf16 = {reinterpret_cast<const char16_t*>(data) + skip, length}};
    }
    if (representation == kSliced) skip += string.integer(offset::kStringSecond);
    string = string.field(offset::kStringData);  // A flattened cons has it all in its first part.
  }
  return {};
}

std::string to_utf8(Object string) {
  if (!is_string(string) || (string.type() & kRepresentationMask) != kCons)
    return to_utf8(flat_string(string));
  std::string out;
  for (std::vector<Object> pending = {string}; !pending.empty();) {
    const Object part = pending.back();
    pending.pop_back();
    if (is_string(part) && (part.type() & kRepresentationMask) == kCons) {
      pending.push_back(part.field(offset::kStringSecond));
      pending.push_back(part.field(offset::kStringData));
    } else {
      out += to_utf8(flat_string(part));
    }
  }
  return out;
}

Script::Script(const Layout& layout, Object function) {
  Object holder = function.field(layout.function_script);
  // In Node 20, a function that has coverage or a breakpoint leads to its script through a DebugInfo.
  constexpr int kDebugInfoFunction = 8;
  constexpr int kDebugInfoScript = 24;
  if (holder.field(kDebugInfoFunction).address() == function.address())
    holder = holder.field(kDebugInfoScript);
  script_ = holder.as(layout.types.script);
  line_ends_ = script_.field(offset::kScriptLineEnds).as(layout.types.fixed_array).elements();
}

void Script::start_near(uint32_t line) {
  const int64_t index = int64_t{line} - 1 - script_.integer(offset::kScriptLineOffset);
  if (index >= 0 && static_cast<size_t>(index) < line_ends_.size()) last_line_ = index;
}

// Gallops from the last line, which in a large script saves most of a binary search's cache misses.
void Script::seek(int64_t position) {
  size_t low = last_line_;
  size_t high = last_line_;
  for (size_t step = 1; position < line_start(low); step *= 4)
    high = std::exchange(low, low - std::min(low, step));
  for (size_t step = 1; position > line_end(high); step *= 4)
    low = std::exchange(high, std::min(high + step, line_ends_.size() - 1));
  last_line_ = std::lower_bound(&line_ends_[low], &line_ends_[high], static_cast<Tagged>(position) << 32) -
               line_ends_.data();
}

LineColumn Script::locate(int64_t position) {
  if (line_ends_.empty() || position < 0 || position > line_end(line_ends_.size() - 1)) return {};
  if (position < line_start(last_line_) || position > line_end(last_line_)) seek(position);
  const int64_t line = static_cast<int64_t>(last_line_) + script_.integer(offset::kScriptLineOffset);
  const int64_t column = position - line_start(last_line_) +
                         (last_line_ == 0 ? script_.integer(offset::kScriptColumnOffset) : 0);
  return {static_cast<uint32_t>(std::max<int64_t>(line + 1, 0)),
          static_cast<uint32_t>(std::max<int64_t>(column + 1, 0))};
}

int64_t Script::position_of(LineColumn place) const {
  const int64_t line = int64_t{place.line} - 1 - script_.integer(offset::kScriptLineOffset);
  if (line < 0 || static_cast<size_t>(line) >= line_ends_.size()) return -1;
  return line_start(line) + place.column - 1 - (line == 0 ? script_.integer(offset::kScriptColumnOffset) : 0);
}

Object Heap::function(Object object) const {
  if (object.as(layout_.types.function_wrapper)) object = object.field(offset::kWrappedFunction);
  return object.as(layout_.types.function);
}

Object Heap::bytecode_at(uint64_t start) const {
  return Object(start - layout_.bytecode_start + 1).as(layout_.types.bytecode);
}

Object Heap::code_at(uint64_t start) const {
  const Object stream = Object(start - layout_.stream_start + 1).as(layout_.types.stream);
  return stream.field(offset::kStreamCode).as(layout_.types.code);
}

uint64_t Heap::start_of(Object code) const {
  const Object stream =
      code.as(layout_.types.code).field(offset::kCodeInstructionStream).as(layout_.types.stream);
  return stream ? stream.address() + layout_.stream_start : 0;
}

uint64_t Heap::start_of_bytecode(Object bytecode) const {
  return bytecode.as(layout_.types.bytecode) ? bytecode.address() + layout_.bytecode_start : 0;
}

Object Heap::bytecode_of_baseline(Object code) const {
  return code.as(layout_.types.code).field(layout_.code_data).as(layout_.types.bytecode);
}

uint64_t Heap::first_code_of(Object function) const {
  Object data = function.field(offset::kFunctionData);
  if (data.as(layout_.types.code)) data = data.field(layout_.code_data);
  if (data.as(layout_.types.bytecode)) return start_of_bytecode(data);
  // Under --interpreted-frames-native-stack, V8 announces a trampoline in place of the bytecode.
  const bool has_trampoline = data.field(offset::kFunctionData).as(layout_.types.bytecode).address() != 0;
  return has_trampoline ? start_of(data.field(offset::kInterpreterDataTrampoline)) : 0;
}

Object Heap::array(Object object) const {
  const InstanceTypes& types = layout_.types;
  return object.as(types.fixed_array, types.trusted_fixed_array, types.protected_fixed_array,
                   types.weak_fixed_array, types.trusted_weak_fixed_array);
}

std::span<const uint8_t> Heap::bytes(Object object) const {
  object = object.as(layout_.types.byte_array, layout_.types.trusted_byte_array);
  return {reinterpret_cast<const uint8_t*>(object.address() + offset::kArrayData), object.length()};
}

bool Heap::matches(const CodeEvent& event) const {
  const InstanceTypes& types = layout_.types;
  const Tagged bytecode = event.start - layout_.bytecode_start + 1;
  Tagged function = 0;
  if (!try_read(reinterpret_cast<uint64_t>(event.function), &function, sizeof function) ||
      probe_type(function) != types.function || probe_type(bytecode) != types.bytecode) {
    return false;
  }
  const Tagged script = Object(function).word(layout_.function_script);
  const int positions = probe_type(Object(bytecode).word(layout_.bytecode_positions));
  return probe_type(script) == types.script && Object(bytecode).bytecode_length() == event.size &&
         probe_type(Object(script).word(offset::kScriptSource)) >= 0 &&
         (positions == types.byte_array || positions == types.trusted_byte_array);
}

}  // namespace jitscope::v8
