// V8's .cpuprofile. It has room for one thread, so threads follow each other, and without the time that they
// wait.

#include "base/error.h"
#include "interop/output/exporters.h"
#include "interop/v8_profile/v8_samples.h"

namespace jitscope::interop {

Export export_cpuprofile(const analysis::Profile& profile) {
  // Readers take a start of 0 for a missing one.
  constexpr uint64_t kStart = 1'000'000;
  if (profile.samples.empty()) throw Error("a .cpuprofile needs samples, and the selection has none");
  V8Samples samples(profile);
  for (const auto& [thread, own] : samples_by_thread(profile)) {
    for (const analysis::Sample* sample : own) samples.append(*sample);
  }
  JsonWriter json;
  json.object([&] {
    samples.write_file(json);
    json.field("startTime", kStart);
    json.field("endTime", kStart + samples.end());
  });
  return {std::string(json.text()), V8Samples::warning_for(profile.measure)};
}

}  // namespace jitscope::interop
