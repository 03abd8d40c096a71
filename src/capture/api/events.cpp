// The events that go straight into the recording.

#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/code/binaries.h"
#include "capture/code/code_events.h"
#include "capture/session/active_emitter.h"
#include "capture/session/metadata.h"
#include "capture/session/own_tid.h"
#include "capture/unwind/unwinder.h"
#include "format/call_records.h"

namespace jitscope::api {
namespace {

using namespace capture;
using format::MarkerPhase;

// The calling thread's open spans.
struct Spans {
  uint64_t recording = 0;  // The serial of its emitter.
  uint32_t depth = 0;
  // A bit for each depth. The end of a lost span would close an earlier one whose end was lost.
  uint64_t lost = 0;
};

SIGNAL_SAFE_THREAD_LOCAL Spans spans;

jitscope_status status_of(bool emitted) { return emitted ? JITSCOPE_OK : JITSCOPE_LOST; }

template <class Body>
jitscope_status with_emitter(Body body) {
  if (!ActiveEmitter::exists()) return JITSCOPE_NOT_RECORDING;
  const ActiveEmitter emitter;
  return emitter ? body(*emitter) : JITSCOPE_NOT_RECORDING;
}

jitscope_status add_rule(const char* prefix, format::SymbolActivity activity, const char* advice,
                         bool is_valid) {
  if (!is_valid) return with_emitter([](Emitter& /*emitter*/) { return JITSCOPE_INVALID_ARGUMENT; });
  return guarded([&] {
    const format::SymbolRule rule{prefix, activity, advice};
    remember_rule(rule);
    return with_emitter([&](Emitter& emitter) { return status_of(emitter.emit_waiting(rule)); });
  });
}

jitscope_status add_marker(MarkerPhase phase, const char* name, const char* detail,
                           std::optional<Nanos> time = std::nullopt) {
  return with_emitter([&](Emitter& emitter) {
    if (name == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    if (spans.recording != emitter.serial()) spans = {emitter.serial()};
    if (phase == MarkerPhase::end && spans.depth == 0) return JITSCOPE_OK;  // It began before the recording.
    const uint32_t depth = phase == MarkerPhase::begin ? spans.depth++
                           : phase == MarkerPhase::end ? --spans.depth
                                                       : spans.depth;
    const uint64_t bit = depth < 64 ? uint64_t{1} << depth : 0;
    if (phase == MarkerPhase::end && (spans.lost & bit) != 0) return JITSCOPE_LOST;
    const bool emitted =
        emitter.emit(format::Marker{time ? *time : now(), own_tid(), phase, depth, name, view(detail)});
    if (phase == MarkerPhase::begin) spans.lost = emitted ? spans.lost & ~bit : spans.lost | bit;
    return status_of(emitted);
  });
}

}  // namespace

const char* status_text(jitscope_status status) {
  constexpr std::array kTexts = {
      "success",        "nothing is recording", "invalid argument",     "the event was lost",
      "a system error", "it is in use",         "no such code or chunk"};
  return static_cast<size_t>(status) < kTexts.size() ? kTexts[status] : "an unknown status";
}

int is_recording() { return CodeEvents::are_wanted() ? 1 : 0; }

jitscope_status name_thread(const char* name) {
  return guarded([&] {
    if (name != nullptr) remember_thread_name(name);
    return with_emitter([&](Emitter& emitter) {
      if (name == nullptr) return JITSCOPE_INVALID_ARGUMENT;
      return status_of(
          emitter.emit_waiting(format::Thread{now(), own_tid(), format::ThreadEvent::runtime_name, name}));
    });
  });
}

jitscope_status warn(const char* message) { return warn_unrecorded(message, 0); }

jitscope_status warn_unrecorded(const char* message, uint32_t kinds) {
  return with_emitter([&](Emitter& emitter) {
    if (message == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit_waiting(format::Warning{message, kinds}));
  });
}

jitscope_status not_traced(const jitscope_function* function, const char* reason) {
  return with_emitter([&](Emitter& emitter) {
    if (function == nullptr || reason == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit_waiting(format::NotTraced{convert(*function), reason}));
  });
}

jitscope_status classify_symbols(const char* prefix, jitscope_activity activity) {
  return add_rule(prefix, static_cast<format::SymbolActivity>(activity), "", !view(prefix).empty());
}

jitscope_status explain_symbols(const char* prefix, const char* advice) {
  return add_rule(prefix, format::SymbolActivity::none, advice,
                  !view(prefix).empty() && !view(advice).empty());
}

jitscope_status binary_added(const jitscope_binary* binary) {
  const auto given = read_struct(binary);
  if (!given) return JITSCOPE_INVALID_ARGUMENT;
  return guarded([&] {
    const auto record = describe_binary(*given);
    if (!record) return JITSCOPE_NOT_FOUND;
    remember_binary(*record);
    return with_emitter([&](Emitter& emitter) { return status_of(emitter.emit_waiting(*record)); });
  });
}

jitscope_status source_map(jitscope_text file, jitscope_text url) {
  return with_emitter([&](Emitter& emitter) {
    const size_t piece_size = emitter.max_record_size() / 4;
    const std::string_view whole = view(url);
    size_t offset = 0;
    do {
      const format::SourceMapUrl record{view(file), offset, whole.size(), whole.substr(offset, piece_size)};
      if (!emitter.emit_waiting(record)) return JITSCOPE_LOST;
      offset += piece_size;
    } while (offset < whole.size());
    return JITSCOPE_OK;
  });
}

jitscope_status code_deoptimized(const jitscope_deopt* deopt) {
  return with_emitter([&](Emitter& emitter) {
    const auto given = read_struct(deopt);
    if (!given) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit(
        format::Deopt{now(), own_tid(), given->address, static_cast<format::DeoptKind>(given->kind),
                      view(given->reason), given->line, given->column, given->inlined_call,
                      convert(given->function), view(given->tier), view(given->file)}));
  });
}

jitscope_status gc_begin(const char* kind, const char* reason) {
  return with_emitter([&](Emitter& emitter) {
    if (kind == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit(format::GcBegin{now(), own_tid(), kind, view(reason)}));
  });
}

jitscope_status gc_end_as(const char* kind, const char* reason) {
  return with_emitter([&](Emitter& emitter) {
    return status_of(emitter.emit(format::GcEnd{now(), own_tid(), view(reason), view(kind)}));
  });
}

jitscope_status gc_end(const char* reason) { return gc_end_as(nullptr, reason); }

jitscope_status mark(const char* name, const char* detail) {
  return add_marker(MarkerPhase::moment, name, detail);
}

jitscope_status span_begin(const char* name, const char* detail) {
  return add_marker(MarkerPhase::begin, name, detail);
}

jitscope_status span_end() { return add_marker(MarkerPhase::end, "", nullptr); }

jitscope_status mark_at(const char* name, const char* detail, uint64_t time) {
  return add_marker(MarkerPhase::moment, name, detail, time);
}

jitscope_status span_at(const char* name, const char* detail, uint64_t start, uint64_t end) {
  if (name == nullptr || end < start)
    return with_emitter([](Emitter& /*emitter*/) { return JITSCOPE_INVALID_ARGUMENT; });
  add_marker(MarkerPhase::begin, name, detail, start);
  return add_marker(MarkerPhase::end, "", nullptr, end);
}

jitscope_status loop_turn(uint64_t start, uint64_t end) {
  // The short turns that are recorded show a reader for what time it has all the long ones.
  constexpr Nanos kLongTurn = 4 * kMillisecond;
  constexpr Nanos kMostUnrecorded = 15 * kMillisecond;
  static SIGNAL_SAFE_THREAD_LOCAL uint64_t recorded_by = 0;
  static SIGNAL_SAFE_THREAD_LOCAL Nanos unrecorded = 0;
  return with_emitter([&](Emitter& emitter) {
    if (end < start) return JITSCOPE_INVALID_ARGUMENT;
    unrecorded += end - start;
    const bool is_first = std::exchange(recorded_by, emitter.serial()) != emitter.serial();
    if (!is_first && end - start < kLongTurn && unrecorded < kMostUnrecorded) return JITSCOPE_OK;
    unrecorded = 0;
    return status_of(emitter.emit(format::LoopTurn{end, own_tid(), end - start}));
  });
}

int wants_awaiters() {
  const capture::SessionSettings* settings = recorders_settings();
  return settings != nullptr && settings->awaiters ? 1 : 0;
}

void set_frame_hook(jitscope_frame_hook hook) { capture::set_frame_hook(hook); }

void set_stack_hook(jitscope_stack_hook hook) { capture::set_stack_hook(hook); }

}  // namespace jitscope::api
