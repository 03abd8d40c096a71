#include "interop/output/thread_events.h"

namespace jitscope::interop {

using namespace analysis;

std::vector<ThreadEvent> thread_events(const Profile& profile, std::span<const std::string> names) {
  using Kind = ThreadEvent::Kind;
  const auto& texts = profile.texts;
  std::vector<ThreadEvent> events;
  events.reserve(profile.slices.size());
  for (const CallSlice& slice : profile.slices) {
    const Function& function = profile.functions[slice.function];
    events.push_back(
        {Kind::call, slice.thread, slice.time, slice.duration, names[slice.function], {}, &function});
  }
  for (const GcPause& pause : profile.pauses)
    events.push_back(
        {Kind::gc, pause.thread, pause.time, pause.duration, texts[pause.kind], texts[pause.reason]});
  for (const CodeLoad& load : profile.loads) {
    const Function& function = profile.functions[load.function];
    if (load.existing || function.kind != FunctionKind::managed) continue;
    events.push_back(
        {Kind::compile, load.thread, load.time, {}, names[load.function], texts[load.tier], &function});
  }
  for (const Deopt& deopt : profile.deopts) {
    const Function& function = profile.functions[deopt.function];
    if (deopt.kind == format::DeoptKind::tier_up) continue;
    events.push_back(
        {Kind::deopt, deopt.thread, deopt.time, {}, names[deopt.function], texts[deopt.reason], &function});
  }
  for (const UserMarker& marker : profile.markers) {
    events.push_back({Kind::marker, marker.thread, marker.time, marker.duration, texts[marker.name],
                      texts[marker.detail]});
  }
  return events;
}

}  // namespace jitscope::interop
