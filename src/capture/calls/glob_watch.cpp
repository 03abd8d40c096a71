#include "capture/calls/glob_watch.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "capture/calls/call_filter.h"

namespace jitscope::capture {

// Sellers' edit distance, in which a star takes any letters for free and two swapped letters are one error.
std::optional<uint32_t> miss_distance(std::string_view glob, std::string_view name) {
  constexpr uint32_t kLongest = 255;
  if (name.empty() || name.size() > kLongest) return std::nullopt;
  const auto same = [](unsigned char a, unsigned char b) {
    return a == '?' || std::tolower(a) == std::tolower(b);
  };
  std::array<std::array<uint32_t, kLongest + 1>, 3> rows{};
  uint32_t letters = 0;
  for (size_t i = 0; i < glob.size(); ++i) {
    const auto& above = rows[i % 3];
    auto& row = rows[(i + 1) % 3];
    const uint32_t cost = glob[i] == '*' ? 0 : 1;
    row[0] = letters += cost;
    for (size_t j = 0; j < name.size(); ++j) {
      row[j + 1] =
          std::min({above[j + 1] + cost, row[j] + cost, above[j] + (same(glob[i], name[j]) ? 0 : cost)});
      if (i > 0 && j > 0 && same(glob[i], name[j - 1]) && same(glob[i - 1], name[j]))
        row[j + 1] = std::min(row[j + 1], rows[(i + 2) % 3][j - 1] + 1);
    }
  }
  const auto& last = rows[glob.size() % 3];
  const uint32_t errors = *std::min_element(last.begin(), last.begin() + name.size() + 1);
  if (errors > letters / 3) return std::nullopt;
  return errors * (kLongest + 1) + name.size();
}

GlobWatch::GlobWatch(const std::vector<std::string>& globs, Report report) : report_(report) {
  for (const std::string& glob : globs) {
    unmatched_.push_back({glob});
    report_({glob});
  }
}

void GlobWatch::see(std::string_view name, std::string_view file) {
  if (name.empty() && file.empty()) return;
  std::erase_if(unmatched_, [&](const Unmatched& entry) {
    const bool matches = glob_matches(entry.glob, std::string(name), std::string(file));
    if (matches) report_({entry.glob, true});
    return matches;
  });
  for (Unmatched& entry : unmatched_) {
    consider(entry, name);
    consider(entry, entry.glob.find('/') != std::string::npos ? file : file.substr(file.rfind('/') + 1));
  }
}

void GlobWatch::consider(Unmatched& entry, std::string_view name) const {
  const std::optional<uint32_t> distance = miss_distance(entry.glob, name);
  const bool is_full = entry.nearest.size() == format::CallGlob::kNearMisses;
  if (!distance || (is_full && *distance >= entry.nearest.rbegin()->first)) return;
  if (!entry.nearest.emplace(*distance, name).second) return;
  if (is_full) entry.nearest.erase(std::prev(entry.nearest.end()));
  report_({entry.glob, false, name, *distance});
}

}  // namespace jitscope::capture
