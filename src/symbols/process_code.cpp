#include "symbols/process_code.h"

#include <algorithm>
#include <utility>

namespace jitscope::symbols {

const SourceFunction& Code::function_of(uint32_t inlined_call) const {
  return inlined_call - 1 < calls.size() ? *calls[inlined_call - 1].callee : *function;
}

format::Position Code::position_at(uint64_t offset) const {
  if (positions_.empty()) positions_ = format::unpack_positions(packed_positions);
  const auto next = std::upper_bound(positions_.begin(), positions_.end(), offset,
                                     [](uint64_t value, const auto& entry) { return value < entry.offset; });
  if (next != positions_.begin()) return next[-1];
  // What precedes the first entry is the prologue.
  return positions_.empty() ? format::Position() : format::Position{0, function->line, function->column, 0};
}

std::shared_ptr<const SourceFunction> ProcessCode::make_function(const format::Function& function) const {
  const auto map = source_maps_.find(function.file);
  return std::make_shared<SourceFunction>(
      SourceFunction{std::string(function.name), std::string(function.file), function.line, function.column,
                     map != source_maps_.end() ? map->second : 0});
}

ProcessCode::Added ProcessCode::apply(const format::CodeAdded& record) {
  if (record.start + record.size <= record.start) return {};
  const auto* known = record.existing ? code_.find(record.start) : nullptr;
  const bool is_known = known != nullptr && known->start == record.start && known->size == record.size &&
                        known->value->function->name == record.function.name;
  // Each isolate of a process announces the code that they share.
  if (is_known && record.kind != format::CodeKind::function) return {};
  const bool may_complete = is_known && !record.positions.empty() && known->value->tier == record.tier &&
                            known->value->function->file == record.function.file;
  if (may_complete && known->value->packed_positions == record.positions) return {};
  const uint64_t completed =
      may_complete && known->value->packed_positions.empty() ? known->value->serial : 0;

  auto code = std::make_shared<Code>();
  code->serial = ++serial_;
  code->kind = record.kind;
  code->in_module = record.in_module;
  code->tier = record.tier;
  code->function = make_function(record.function);
  code->packed_positions = record.positions;
  for (const format::InlinedCall& call : record.inlined_calls) {
    const auto* other = call.callee_code != 0 ? code_.find(call.callee_code) : nullptr;
    const bool has_code = other != nullptr && other->value->kind == format::CodeKind::function;
    code->calls.push_back({has_code ? other->value->function : make_function(call.callee),
                           call.caller <= code->calls.size() ? call.caller : 0, call.line, call.column});
  }
  const Added added{code.get(), code_.add(record.start, record.size, code), completed};
  bool hides_a_module = false;
  modules_.for_each_overlap(record.start, record.size, [&](const auto&) { hides_a_module = true; });
  if (added.evicted > 0 || hides_a_module || code_.has_left_behind() ||
      std::exchange(found_nothing_, false)) {
    ++generation_;
  }
  return added;
}

ProcessCode::Moved ProcessCode::apply(const format::CodeMoved& record) {
  ++generation_;
  return code_.move(record.from, record.to, record.size, !collecting_threads_.empty());
}

void ProcessCode::apply(const format::CodeRemoved& record) {
  ++generation_;
  code_.remove(record.start, record.size);
}

void ProcessCode::apply(const format::Module& record) {
  const auto* known = modules_.find(record.start);
  if (known != nullptr && known->value.build_id == record.build_id &&
      (known->value.is_described ? known->value.bias == record.bias
                                 : known->start == record.start && known->value.path == record.path)) {
    return;
  }
  ++generation_;
  modules_.add(record.start, record.size,
               {++serial_, record.bias, std::string(record.path), std::string(record.build_id)});
}

void ProcessCode::apply(const format::Binary& record) {
  ++generation_;
  modules_.add(record.start, record.size,
               {++serial_, record.bias, record.path, record.build_id, true, record.file_offset, record.name,
                record.symbol_file, record.tier});
}

const Code* ProcessCode::apply(const format::Label& record) {
  const auto [entry, is_new] = labels_.try_emplace(record.address);
  if (!is_new) return nullptr;
  Code& code = entry->second;
  code.serial = ++serial_;
  code.kind = record.kind;
  code.inlined = record.inlined;
  code.tier = record.tier;
  code.function = make_function(record.function);
  if (record.line != 0) {
    format::PositionPacker position;
    position.add({.line = record.line});
    code.packed_positions = position.bytes();
  }
  if (std::exchange(found_nothing_, false)) ++generation_;
  return &code;
}

void ProcessCode::apply(const format::SourceMapLink& record) {
  source_maps_[std::string(record.file)] = record.map;
}

void ProcessCode::apply(const format::GcBegin& record) { collecting_threads_.insert(record.tid); }

void ProcessCode::apply(const format::GcEnd& record) {
  collecting_threads_.erase(record.tid);
  if (!collecting_threads_.empty() || !code_.has_left_behind()) return;
  ++generation_;
  code_.forget_left_behind();
}

void ProcessCode::forget_generated_code() {
  ++generation_;
  code_.remove_if([](const auto& code) { return !code->in_module; });
}

Place ProcessCode::find(Address address) {
  if ((address & format::kLabelBit) != 0) {
    if (const auto label = labels_.find(address); label != labels_.end()) return {.code = &label->second};
  }
  const auto* code = code_.find(address);
  const auto* module = modules_.find(address);
  // A library can be loaded where generated code was freed without notice.
  const bool is_stale = code != nullptr && module != nullptr && !code->value->in_module &&
                        code->value->serial < module->value.serial;
  if (code != nullptr && !is_stale) return {.code = code->value.get(), .offset = address - code->start};
  if (module != nullptr) return {.module = &module->value, .offset = address - module->value.bias};
  found_nothing_ = true;
  return {};
}

std::shared_ptr<const Code> ProcessCode::share_code_at(Address address) const {
  const auto* range = code_.find(address);
  return range != nullptr ? range->value : nullptr;
}

size_t ProcessCode::unchanged_frames(const format::Sample& sample) {
  if (sample.frames.empty()) return 0;
  LastStack& last = last_stacks_[sample.head.tid];
  if (std::exchange(last.generation, generation_) != generation_) last.frames.clear();
  const auto& frames = sample.frames;
  const size_t count =
      std::mismatch(frames.begin(), frames.end(), last.frames.begin(), last.frames.end()).first -
      frames.begin();
  last.frames.resize(count);
  last.frames.insert(last.frames.end(), frames.begin() + static_cast<std::ptrdiff_t>(count), frames.end());
  return count;
}

}  // namespace jitscope::symbols
