// The C API: checks arguments and turns them into records. No exception leaves it.

#include <jitscope/jitscope.h>
#include <pthread.h>

#include <cstdlib>
#include <span>

#include "capture/clock.h"
#include "capture/control_thread.h"
#include "capture/cpu_sampler.h"
#include "capture/own_tid.h"
#include "capture/unwinder.h"
#include "elf/loaded_object.h"
#include "format/position_table.h"

namespace jitscope::capture {
namespace {

// Never freed: signal handlers and other threads use it until the process is gone.
std::atomic<Emitter*> attached;
std::atomic<bool> is_forked_child;

Emitter* recording() {
  Emitter* emitter = attached.load(std::memory_order_acquire);
  return emitter != nullptr && emitter->is_open() ? emitter : nullptr;
}

jitscope_status status_of(bool emitted) { return emitted ? JITSCOPE_OK : JITSCOPE_LOST; }

template <class Body>
jitscope_status with_emitter(Body body) {
  Emitter* emitter = recording();
  if (emitter == nullptr) return JITSCOPE_NOT_RECORDING;
  try {
    return body(*emitter);
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
    return JITSCOPE_SYSTEM_ERROR;
  }
}

bool is_range(uint64_t start, uint64_t size) { return start != 0 && start + size > start; }

std::string_view view(const char* text) { return text != nullptr ? text : ""; }
std::string_view view(jitscope_text text) { return {text.data, text.data != nullptr ? text.size : 0}; }

format::Function convert(const jitscope_function& function) {
  return {view(function.name), view(function.file), function.line, function.column};
}

std::vector<std::string> own_command() {
  constexpr size_t kMaxSize = 4096;
  const std::string text = read_file("/proc/self/cmdline").value_or("").substr(0, kMaxSize);
  std::vector<std::string> command;
  for (size_t start = 0; start < text.size(); start += command.back().size() + 1) {
    command.emplace_back(&text[start]);
  }
  while (!command.empty() && command.back().empty()) command.pop_back();  // Left by setting the title.
  return command;
}

jitscope_status attach(std::string_view runtime, std::string_view version) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (attached != nullptr) return recording() != nullptr ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  const auto invitation = Invitation::parse(view(secure_getenv(kSessionVariable)));
  if (!invitation) return JITSCOPE_NOT_RECORDING;

  Descriptor memory;
  auto channel = Channel::create(invitation->ring_size, memory);
  if (!channel) return JITSCOPE_SYSTEM_ERROR;
  auto emitter = std::make_unique<Emitter>(std::move(channel));
  constexpr size_t kMaxLabel = 200;
  const Request request{.token = invitation->token,
                        .process = {now(), static_cast<uint32_t>(getpid()), static_cast<uint32_t>(getppid()),
                                    std::string(runtime.substr(0, kMaxLabel)),
                                    std::string(version.substr(0, kMaxLabel)), own_command()}};
  errno = start_control_thread(*invitation, request, memory, *emitter);
  if (errno != 0) return errno == ECONNREFUSED ? JITSCOPE_NOT_RECORDING : JITSCOPE_SYSTEM_ERROR;

  // The channel is not mapped in a child.
  pthread_atfork(nullptr, nullptr, [] {
    is_forked_child = true;
    if (Emitter* inherited = attached.exchange(nullptr)) inherited->close();
  });
  attached.store(emitter.release(), std::memory_order_release);
  return JITSCOPE_OK;
}

__attribute__((destructor)) void on_exit() {
  if (Emitter* emitter = attached.load()) {
    emitter->state().exited = 1;
    emitter->close();
  }
}

jitscope_status add_code(const jitscope_code& code, Emitter& emitter) {
  if (code.struct_size < sizeof code || !is_range(code.start, code.size) ||
      (code.positions == nullptr && code.position_count > 0) ||
      (code.inlined_calls == nullptr && code.inlined_call_count > 0)) {
    return JITSCOPE_INVALID_ARGUMENT;
  }
  format::CodeAdded record{.time = now(),
                           .tid = own_tid(),
                           .start = code.start,
                           .size = code.size,
                           .kind = static_cast<format::CodeKind>(code.kind),
                           .existing = is_own_thread_muted(),
                           .in_module = elf::find_loaded_object(code.start).has_value(),
                           .tier = view(code.tier),
                           .function = convert(code.function)};
  for (const jitscope_inlined_call& call : std::span(code.inlined_calls, code.inlined_call_count)) {
    if (call.caller > record.inlined_calls.size()) return JITSCOPE_INVALID_ARGUMENT;
    record.inlined_calls.push_back(
        {convert(call.callee), call.callee_code, call.caller, call.line, call.column});
  }
  format::PositionPacker positions(code.position_count);
  uint32_t offset = 0;
  for (const jitscope_position& position : std::span(code.positions, code.position_count)) {
    if (position.offset < offset || position.inlined_call > code.inlined_call_count) {
      return JITSCOPE_INVALID_ARGUMENT;
    }
    offset = position.offset;
    positions.add({position.offset, position.line, position.column, position.inlined_call});
  }
  // A huge function keeps its name, if not its lines.
  if (positions.bytes().size() < emitter.max_record_size() / 2) record.positions = positions.bytes();
  return status_of(emitter.emit_code(record, {{0, code.start, code.size}}));
}

jitscope_status set_muted(bool muted) {
  mute_own_thread(muted);
  return recording() != nullptr ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
}

}  // namespace
}  // namespace jitscope::capture

using namespace jitscope;
using namespace jitscope::capture;

jitscope_status jitscope_attach(const char* runtime, const char* version) {
  if (runtime == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (is_forked_child) return JITSCOPE_NOT_RECORDING;
  try {
    return attach(runtime, view(version));
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
    return JITSCOPE_SYSTEM_ERROR;
  }
}

int jitscope_is_recording() { return recording() != nullptr ? 1 : 0; }

jitscope_status jitscope_name_thread(const char* name) {
  return with_emitter([&](Emitter& emitter) {
    if (name == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(
        emitter.emit_patiently(format::Thread{now(), own_tid(), format::ThreadEvent::runtime_name, name}));
  });
}

jitscope_status jitscope_warn(const char* message) {
  return with_emitter([&](Emitter& emitter) {
    if (message == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit_patiently(format::Warning{message}));
  });
}

jitscope_status jitscope_classify_symbols(const char* prefix, jitscope_activity activity) {
  return with_emitter([&](Emitter& emitter) {
    if (view(prefix).empty()) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(
        emitter.emit_patiently(format::SymbolRule{prefix, static_cast<format::SymbolActivity>(activity)}));
  });
}

jitscope_status jitscope_explain_symbols(const char* prefix, const char* advice) {
  return with_emitter([&](Emitter& emitter) {
    if (view(prefix).empty() || view(advice).empty()) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit_patiently(format::SymbolRule{.prefix = prefix, .advice = advice}));
  });
}

jitscope_status jitscope_code_added(const jitscope_code* code) {
  return with_emitter([&](Emitter& emitter) {
    return code != nullptr ? add_code(*code, emitter) : JITSCOPE_INVALID_ARGUMENT;
  });
}

jitscope_status jitscope_code_moved(uint64_t from, uint64_t to, uint64_t size) {
  return with_emitter([&](Emitter& emitter) {
    if (!is_range(from, size) || !is_range(to, size)) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(
        emitter.emit_code(format::CodeMoved{now(), from, to, size}, {{0, from, size}, {0, to, size}}));
  });
}

jitscope_status jitscope_code_removed(uint64_t start, uint64_t size) {
  return with_emitter([&](Emitter& emitter) {
    if (!is_range(start, size)) return JITSCOPE_INVALID_ARGUMENT;
    const format::CodeRemoved record{now(), start, size};
    return status_of(emitter.emit_code(record, {record}));
  });
}

jitscope_status jitscope_existing_code_begin() { return set_muted(true); }

jitscope_status jitscope_existing_code_end() { return set_muted(false); }

jitscope_status jitscope_source_map(jitscope_text file, jitscope_text url) {
  return with_emitter([&](Emitter& emitter) {
    const size_t piece_size = emitter.max_record_size() / 4;
    const std::string_view whole = view(url);
    size_t offset = 0;
    do {
      const format::SourceMapUrl record{view(file), offset, whole.size(), whole.substr(offset, piece_size)};
      if (!emitter.emit_patiently(record)) return JITSCOPE_LOST;
      offset += piece_size;
    } while (offset < whole.size());
    return JITSCOPE_OK;
  });
}

jitscope_status jitscope_code_deoptimized(const jitscope_deopt* deopt) {
  return with_emitter([&](Emitter& emitter) {
    if (deopt == nullptr || deopt->struct_size < sizeof *deopt) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit(
        format::Deopt{now(), own_tid(), deopt->address, static_cast<format::DeoptKind>(deopt->kind),
                      view(deopt->reason), deopt->line, deopt->column, deopt->inlined_call}));
  });
}

jitscope_status jitscope_gc_begin(const char* kind, const char* reason) {
  return with_emitter([&](Emitter& emitter) {
    if (kind == nullptr) return JITSCOPE_INVALID_ARGUMENT;
    return status_of(emitter.emit(format::GcBegin{now(), own_tid(), kind, view(reason)}));
  });
}

jitscope_status jitscope_gc_end() {
  return with_emitter([](Emitter& emitter) {
    return status_of(emitter.emit(format::GcEnd{now(), own_tid()}));
  });
}

void jitscope_set_frame_hook(jitscope_frame_hook hook) { set_frame_hook(hook); }
