#include "dart/timeline.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <span>

#include "common/guard.h"
#include "dart/allocations/allocations.h"
#include "dart/code/code_observer.h"
#include "dart/engine/isolates.h"
#include "dart/engine/vm.h"

namespace jitscope::dart {
namespace {

struct Pause {
  std::string_view label;
  const char* kind;
  PauseEffect effect;
};

constexpr std::array kPauses = {Pause{"CollectNewGeneration", "minor", PauseEffect::minor_collection},
                                Pause{"CollectOldGeneration", "major", PauseEffect::full_collection},
                                Pause{"StartConcurrentMarking", "incremental", PauseEffect::marking_started}};

const char* argument_of(const TimelineEvent& event, std::string_view name) {
  for (const TimelineEvent::Argument& argument : std::span(event.arguments, event.argument_count)) {
    if (argument.name == name) return argument.value;
  }
  return "";
}

// It runs on the thread that the event is about, as it happens.
void on_event(TimelineEvent* event) {
  if (event->version != TimelineEvent::kVersion || event->label == nullptr || sdk_part_of_thread() != nullptr)
    return;
  const std::string_view label = event->label;
  if (label == "Deoptimize") {
    return runtimes::guard(
        [&] { report_deopt(argument_of(*event, "function"), argument_of(*event, "reason")); });
  }
  for (const Pause& pause : kPauses) {
    if (label != pause.label) continue;
    hold_isolate(event->type == TimelineEvent::Type::begin);
    if (event->type == TimelineEvent::Type::begin) jitscope_gc_begin(pause.kind, nullptr);
    if (event->type != TimelineEvent::Type::end) continue;
    jitscope_gc_end(argument_of(*event, "Reason"));
    runtimes::guard([&] { after_pause(pause.effect); });
  }
}

bool is_about_timeline(std::string_view flag) {
  return flag.substr(0, flag.find('=')).find("timeline") != std::string_view::npos;
}

}  // namespace

bool add_timeline_flags(std::string_view version, std::vector<const char*>& flags) {
  // A VM that does not know a flag refuses to start.
  if (!version.starts_with("3.")) {
    jitscope_warn_unrecorded("this is not Dart 3, so the recording has no collections or deopts",
                             JITSCOPE_UNRECORDED_COLLECTIONS | JITSCOPE_UNRECORDED_DEOPTS);
  } else if (std::any_of(flags.begin(), flags.end(), is_about_timeline)) {
    jitscope_warn_unrecorded("Dart's timeline is in use, so the recording has no collections or deopts",
                             JITSCOPE_UNRECORDED_COLLECTIONS | JITSCOPE_UNRECORDED_DEOPTS);
  } else {
    vm().set_timeline_callback(on_event);
    // The other streams crash with this recorder.
    flags.insert(flags.end(), {"--timeline_recorder=callback", "--timeline_streams=GC,Compiler"});
    return true;
  }
  return false;
}

}  // namespace jitscope::dart
