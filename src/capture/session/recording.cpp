#include "capture/session/recording.h"

#include "capture/allocations/rate.h"
#include "capture/calls/tracing.h"
#include "capture/code/code_events.h"
#include "capture/session/active_emitter.h"
#include "capture/session/metadata.h"
#include "capture/transport/ticks.h"

namespace jitscope::capture {
namespace {

class RecordedCode final : public CodeListener {
 public:
  bool on_added(const AddedCode& code) override {
    const ActiveEmitter emitter;
    if (!emitter) return true;
    const format::CodeRemoved range{0, code.record.start, code.record.size};
    if (code.record.positions.size() < emitter->max_record_size() / 2) {
      return emitter->emit_code(code.record, {range});
    }
    format::CodeAdded shorter = code.record;  // A huge function keeps its name, if not its lines.
    shorter.positions = {};
    return emitter->emit_code(shorter, {range});
  }

  bool on_moved(const format::CodeMoved& move, const KeptCode* /*code*/) override {
    const ActiveEmitter emitter;
    return !emitter || emitter->emit_code(move, {{0, move.from, move.size}, {0, move.to, move.size}});
  }

  bool on_removed(const format::CodeRemoved& range) override {
    const ActiveEmitter emitter;
    return !emitter || emitter->emit_code(range, {range});
  }
};

constinit RecordedCode recorded_code;

}  // namespace

std::unique_ptr<Emitter> create_emitter(size_t ring_size, const CallOptions& calls, Descriptor& memory) {
  auto channel = Channel::create(ring_size, memory, calls.enabled);
  if (!channel) return nullptr;
  if (calls.enabled) {
    auto& table = *reinterpret_cast<CallTable*>(channel->call_table().data());
    table.uses_cycle_counter = !calls.system_clock && has_usable_cycle_counter() ? 1 : 0;
    table.has_timeline = calls.timeline ? 1 : 0;
    table.is_counts_only = calls.counts_only ? 1 : 0;
  }
  return std::make_unique<Emitter>(std::move(channel));
}

void begin_recording(Emitter& emitter, const CallOptions& calls, const Descriptor& memory) {
  CodeEvents events;
  if (!emitter.is_open()) return;  // Its stream has failed already.
  ActiveEmitter::set(&emitter);
  emit_metadata(emitter);
  events.add_listener(recorded_code, {.replay = true});
  if (calls.enabled) start_tracing(events, emitter, calls.globs, memory);
}

void end_recording(Emitter& emitter) {
  emitter.close();  // This frees a thread that waits for room while it holds the lock.
  CodeEvents events;
  if (!ActiveEmitter::is(emitter)) return;
  stop_tracing(events);
  forget_recorded_rate();
  events.remove_listener(recorded_code);
  ActiveEmitter::set(nullptr);
}

format::Process describe_own_process(std::string_view runtime, std::string_view version) {
  constexpr size_t kMaxCommandSize = 4096;
  constexpr size_t kMaxLabelSize = 200;
  const std::string text = read_file("/proc/self/cmdline").value_or("").substr(0, kMaxCommandSize);
  std::vector<std::string> command;
  for (size_t start = 0; start < text.size(); start += command.back().size() + 1) {
    command.emplace_back(&text[start]);
  }
  while (!command.empty() && command.back().empty()) command.pop_back();  // Left by setting the title.
  return {now(),
          static_cast<uint32_t>(getpid()),
          static_cast<uint32_t>(getppid()),
          std::string(runtime.substr(0, kMaxLabelSize)),
          std::string(version.substr(0, kMaxLabelSize)),
          std::move(command)};
}

}  // namespace jitscope::capture
