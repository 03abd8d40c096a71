// Code, chunks, subscribers and the lookup.

#include <algorithm>
#include <span>

#include "base/clock.h"
#include "capture/api/api.h"
#include "capture/code/live_code.h"
#include "capture/code/subscribers.h"
#include "capture/output/stream.h"
#include "capture/sampling/cpu_sampler.h"
#include "capture/session/own_tid.h"
#include "elf/loaded_object.h"
#include "format/position_table.h"

namespace jitscope::api {
namespace {

using namespace capture;

bool is_range(uint64_t start, uint64_t size) { return start != 0 && start + size > start; }

template <class Body>
jitscope_status with_events(Body body) {
  if (is_in_callback()) return JITSCOPE_BUSY;
  return guarded([&] {
    CodeEvents events;
    return body(events);
  });
}

std::string_view name_for(jitscope_code_kind kind) {
  switch (kind) {
    case JITSCOPE_CODE_FUNCTION: return "[method]";
    case JITSCOPE_CODE_STUB: return "[stub]";
    case JITSCOPE_CODE_TRAMPOLINE: return "[trampoline]";
    default: return "[generated code]";
  }
}

// Returns false if the tables are not valid.
bool convert_tables(const jitscope_code& code, format::CodeAdded& record, format::PositionPacker& positions) {
  if ((code.positions == nullptr && code.position_count > 0) ||
      (code.inlined_calls == nullptr && code.inlined_call_count > 0)) {
    return false;
  }
  for (const jitscope_inlined_call& call : std::span(code.inlined_calls, code.inlined_call_count)) {
    if (call.caller > record.inlined_calls.size()) return false;
    record.inlined_calls.push_back(
        {convert(call.callee), call.callee_code, call.caller, call.line, call.column});
  }
  positions = format::PositionPacker(code.position_count);
  uint32_t offset = 0;
  for (const jitscope_position& position : std::span(code.positions, code.position_count)) {
    if (position.offset < offset || position.inlined_call > code.inlined_call_count) return false;
    offset = position.offset;
    positions.add({position.offset, position.line, position.column, position.inlined_call});
  }
  record.positions = positions.bytes();
  return true;
}

// Out of line, so that its callers set up no frame when nothing records.
__attribute__((noinline)) jitscope_status add(const jitscope_code* given, bool is_buffer) {
  const auto code = read_struct(given);
  if (!code || !is_range(code->start, code->size)) return JITSCOPE_INVALID_ARGUMENT;
  return guarded([&] {
    format::CodeAdded record{.time = now(),
                             .tid = own_tid(),
                             .start = code->start,
                             .size = code->size,
                             .kind = static_cast<format::CodeKind>(code->kind),
                             .existing = own_thread_muted() != Muted::no,
                             .in_module = elf::find_loaded_object(code->start).has_value(),
                             .tier = view(code->tier),
                             .function = convert(code->function)};
    if (is_buffer && record.function.name.empty()) record.function.name = name_for(code->kind);
    format::PositionPacker positions;
    if (!convert_tables(*code, record, positions)) return JITSCOPE_INVALID_ARGUMENT;
    if (!FrameRules::are_valid(code->frame_rules, code->frame_rule_count)) return JITSCOPE_INVALID_ARGUMENT;
    return with_events([&](CodeEvents& events) {
      if (is_buffer && !events.is_in_one_chunk(record.start, record.size)) return JITSCOPE_NOT_FOUND;
      return events.add(record, code->user_data, {code->frame_rules, code->frame_rule_count});
    });
  });
}

jitscope_status set_muted(bool muted) {
  mute_own_thread(muted ? Muted::profiler : Muted::no);
  return CodeEvents::are_wanted() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
}

__attribute__((noinline)) void copy_name(std::string_view name, std::span<char> out) {
  size_t size = std::min(name.size(), out.size() - 1);
  while (size < name.size() && size > 0 && (name[size] & 0xc0) == 0x80) --size;
  out[name.copy(out.data(), size)] = '\0';
}

}  // namespace

bool is_in_callback() { return CodeEvents::are_held() || is_in_stream_callback(); }

jitscope_status code_added(const jitscope_code* code) {
  return CodeEvents::are_wanted() ? add(code, false) : JITSCOPE_NOT_RECORDING;
}

jitscope_status buffer_added(const jitscope_code* code) {
  return CodeEvents::are_wanted() ? add(code, true) : JITSCOPE_NOT_RECORDING;
}

jitscope_status code_moved(uint64_t from, uint64_t to, uint64_t size) {
  if (!CodeEvents::are_wanted()) return JITSCOPE_NOT_RECORDING;
  if (!is_range(from, size) || !is_range(to, size)) return JITSCOPE_INVALID_ARGUMENT;
  return with_events([=](CodeEvents& events) { return events.move({now(), from, to, size}); });
}

jitscope_status code_removed(uint64_t start, uint64_t size) {
  if (!CodeEvents::are_wanted()) return JITSCOPE_NOT_RECORDING;
  if (!is_range(start, size)) return JITSCOPE_INVALID_ARGUMENT;
  return with_events([=](CodeEvents& events) { return events.remove({now(), start, size}); });
}

jitscope_status existing_code_begin() { return set_muted(true); }

jitscope_status existing_code_end() { return set_muted(false); }

jitscope_status keep_code(int keep) {
  return with_events([&](CodeEvents& events) {
    events.keep_code_for_host(keep != 0);
    return JITSCOPE_OK;
  });
}

jitscope_status subscribe(jitscope_code_callback callback, void* context, int replay) {
  if (callback == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  return with_events(
      [&](CodeEvents& events) { return capture::subscribe(events, callback, context, replay != 0); });
}

jitscope_status unsubscribe(jitscope_code_callback callback, void* context) {
  if (callback == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  return with_events([&](CodeEvents& events) { return capture::unsubscribe(events, callback, context); });
}

jitscope_status chunk_created(uint64_t start, uint64_t size) {
  if (!is_range(start, size)) return JITSCOPE_INVALID_ARGUMENT;
  return with_events([&](CodeEvents& events) {
    events.create_chunk(start, size);
    return JITSCOPE_OK;
  });
}

jitscope_status chunk_destroyed(uint64_t start) {
  return with_events([&](CodeEvents& events) { return events.destroy_chunk(start); });
}

jitscope_status lookup(uint64_t address, jitscope_buffer* buffer) {
  if (!live_code->is_kept.load(std::memory_order_relaxed)) return JITSCOPE_NOT_RECORDING;
  if (buffer == nullptr || buffer->struct_size < sizeof *buffer) return JITSCOPE_INVALID_ARGUMENT;

  const LiveMap::Reader all_code(live_code->code);
  const LiveMap::Range* range = all_code.find(address);
  if (range == nullptr) return JITSCOPE_NOT_FOUND;

  buffer->start = range->start;
  buffer->size = range->size;
  buffer->user_data = range->user_data;
  buffer->kind = static_cast<jitscope_code_kind>(range->kind);
  if (buffer->name != nullptr && buffer->name_capacity > 0) {
    copy_name(static_cast<const KeptCode*>(range->value)->name(), {buffer->name, buffer->name_capacity});
  }
  return JITSCOPE_OK;
}

jitscope_status lookup_chunk(uint64_t address, uint64_t* start, uint64_t* size) {
  if (start == nullptr || size == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  const LiveMap::Reader chunks(live_code->chunks);
  const LiveMap::Range* chunk = chunks.find(address);
  if (chunk == nullptr) return JITSCOPE_NOT_FOUND;
  *start = chunk->start;
  *size = chunk->size;
  return JITSCOPE_OK;
}

}  // namespace jitscope::api
