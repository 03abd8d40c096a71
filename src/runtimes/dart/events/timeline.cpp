#include "dart/events/timeline.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include "common/guard.h"
#include "dart/code/code_observer.h"
#include "dart/engine/isolates.h"
#include "dart/engine/vm.h"
#include "dart/engine/vm_image.h"
#include "dart/events/pauses.h"

namespace jitscope::dart {
namespace {

struct Pause {
  std::string_view label;
  PauseEffect effect;
};

constexpr std::array kPauses = {Pause{"CollectNewGeneration", PauseEffect::minor_collection},
                                Pause{"CollectOldGeneration", PauseEffect::full_collection},
                                Pause{"StartConcurrentMarking", PauseEffect::marking_started}};

const char* argument_of(const TimelineEvent& event, std::string_view name) {
  for (const TimelineEvent::Argument& argument : std::span(event.arguments, event.argument_count)) {
    if (argument.name == name) return argument.value;
  }
  return "";
}

// It runs on the thread that the event is about, as it happens.
void on_event(TimelineEvent* event) {
  if (event->version != TimelineEvent::kVersion) {
    static std::atomic_flag has_warned;
    if (has_warned.test_and_set()) return;
    jitscope_warn_unrecorded(
        "this Dart's timeline has a format that we do not know, so the recording has no collections or "
        "deopts",
        JITSCOPE_UNRECORDED_COLLECTIONS | JITSCOPE_UNRECORDED_DEOPTS);
    return;
  }
  if (event->label == nullptr || sdk_part_of_thread() != nullptr) return;
  const std::string_view label = event->label;
  if (label == "Deoptimize") {
    return runtimes::guard(
        [&] { report_deopt(argument_of(*event, "function"), argument_of(*event, "reason")); });
  }
  for (const Pause& pause : kPauses) {
    if (label != pause.label) continue;
    if (event->type == TimelineEvent::Type::begin) begin_pause();
    if (event->type == TimelineEvent::Type::end) end_pause(pause.effect, argument_of(*event, "Reason"));
  }
}

bool is_about_timeline(std::string_view flag) {
  return flag.substr(0, flag.find('=')).find("timeline") != std::string_view::npos;
}

// A VM that does not know a flag refuses to start, and the AOT runtime has no timeline before Dart 3.11.
bool has_timeline(std::string_view version) {
  using std::string_view_literals::operator""sv;
  const VmImage image;
  const auto has = [&](std::string_view name) { return image.find_constant(name) != nullptr; };
  return !version.starts_with("2.") && vm().set_timeline_callback != nullptr &&
         has("timeline_recorder\0"sv) && has("timeline_streams\0"sv) &&
         std::ranges::all_of(kPauses, [&](const Pause& pause) { return has(pause.label); });
}

}  // namespace

bool ask_for_events(std::string_view version, std::vector<const char*>& flags) {
  const bool is_in_use = std::ranges::any_of(flags, is_about_timeline);
  if (!is_in_use && has_timeline(version)) {
    vm().set_timeline_callback(on_event);
    // The other streams crash with this recorder.
    flags.insert(flags.end(), {"--timeline_recorder=callback", "--timeline_streams=GC,Compiler"});
    return true;
  }
  const std::string reason = is_in_use ? "Dart's timeline is in use"
                                       : "Dart " + std::string(version) + " has no timeline that we can read";
  if (!vm().is_precompiled())
    jitscope_warn_unrecorded((reason + ", so the recording has no deopts").c_str(),
                             JITSCOPE_UNRECORDED_DEOPTS);
  if (listen_to_gc_log()) return true;
  jitscope_warn_unrecorded(
      (reason + ", and we did not find its collector, so the recording has no collections").c_str(),
      JITSCOPE_UNRECORDED_COLLECTIONS);
  return false;
}

}  // namespace jitscope::dart
