#include "dart/events/pauses.h"

#include <jitscope/jitscope.h>

#include "common/guard.h"
#include "common/patch.h"
#include "dart/engine/isolates.h"
#include "dart/engine/objects.h"
#include "dart/events/gc_log.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

struct LoggingVm {
  VmImage image;
  GcLog log;
};

const LoggingVm* logging_vm = nullptr;  // Null until both ends of a pause are patched. Never freed.

const char* kind_of(PauseEffect effect) {
  if (effect == PauseEffect::marking_started) return "incremental";
  return effect == PauseEffect::minor_collection ? "minor" : "major";
}

PauseEffect effect_of(std::string_view kind) {
  if (kind == "Scavenge" || kind == "Evacuate") return PauseEffect::minor_collection;
  return kind == "StartCMark" ? PauseEffect::marking_started : PauseEffect::full_collection;
}

void on_start_time(const Patch::Arguments& /*arguments*/) {
  if (logging_vm != nullptr && sdk_part_of_thread() == nullptr) begin_pause();
}

void on_print(const Patch::Arguments& arguments) {
  if (logging_vm == nullptr || sdk_part_of_thread() != nullptr) return;
  const auto name = [&](uint64_t table, uint32_t field) {
    const char* found =
        logging_vm->image.string_in_table(table, value_at<uint32_t>(arguments.registers[0] + field));
    return found != nullptr ? found : "";
  };
  const GcLog& log = logging_vm->log;
  end_pause(effect_of(name(log.kind_names, log.kind)), name(log.reason_names, log.reason));
}

}  // namespace

void begin_pause() {
  hold_isolate(true);
  jitscope_gc_begin("major", nullptr);  // The end gives the true kind.
}

void end_pause(PauseEffect effect, const char* reason) {
  hold_isolate(false);
  jitscope_gc_end_as(kind_of(effect), reason);
  runtimes::guard([&] { after_pause(effect); });
}

bool listen_to_gc_log() {
  const VmImage image;
  const std::optional<GcLog> log = find_gc_log(image);
  if (!log || !Patch::listen_to_calls(log->starts, {&log->clock, 1}, on_start_time) ||
      !Patch::listen(log->printer.data(), on_print))
    return false;
  logging_vm = new LoggingVm{image, *log};
  return true;
}

}  // namespace jitscope::dart
