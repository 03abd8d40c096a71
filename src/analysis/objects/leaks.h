#pragma once

// Finds the allocation sites whose live bytes keep growing.
//
// Dead objects pile up between full collections, so only the survivors of a heap's last full collection
// count. A leak's survivors were allocated throughout the run. A cache's were allocated at the start or
// recently, or have replaced older ones.

#include <optional>
#include <string>
#include <vector>

#include "analysis/objects/allocation_sites.h"

namespace jitscope::analysis {

struct Leak {
  const Site* site = nullptr;
  double count = 0;  // These two are of the survivors.
  double bytes = 0;
  double growth = 0;  // The bytes of those born after the first quarter of the run.
  double bytes_per_second = 0;
  size_t samples = 0;
};

struct Leaks {
  bool is_native = false;
  std::vector<Leak> rows;  // Most growth first.
  size_t full_collections = 0;
  std::optional<Nanos> judged_until;  // The last of those or, for native blocks, the end of the work.
  // A site that grew steadily by this many bytes would be listed in 19 runs of 20. Nothing if the recording
  // could not have shown growth.
  std::optional<double> rules_out;
  Nanos ruled_out_until = 0;
  std::vector<std::string> doubts;  // What was not judged, and how to change that.
};

// `sites` are from group_for_leaks. Native blocks have a rule of their own, in native_leaks.h.
Leaks find_leaks(const Profile& profile, const std::vector<Site>& sites);

}  // namespace jitscope::analysis
