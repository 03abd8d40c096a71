#include "analysis/model/marker_range.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/error.h"

namespace jitscope::analysis {
namespace {

using Markers = std::vector<const UserMarker*>;

class MarkerFinder {
 public:
  MarkerFinder(const Profile& profile, const Selection& selection, std::string_view title)
      : profile_(profile), threads_(select_threads(profile, selection)), title_(title) {
    for (const UserMarker& marker : profile.markers) by_start_.push_back(&marker);
    std::stable_sort(by_start_.begin(), by_start_.end(),
                     [](const UserMarker* a, const UserMarker* b) { return a->time < b->time; });
  }

  // At least one, in the order of their starts.
  Markers find(const char* option, std::string_view text) const {
    if (Markers all = named(text); !all.empty()) return all;
    const std::string_view name = text.substr(0, text.rfind('#'));
    const std::string_view digits = text.substr(std::min(name.size() + 1, text.size()));
    size_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    const Markers all = error == std::errc() && end == digits.end() ? named(name) : Markers();
    if (all.empty()) {
      throw Error(fmt::format("{} {} is neither a time, such as 2.5 or 200ms, nor a marker of {}, {}", option,
                              text, title_, list_of_names()));
    }
    if (number == 0 || number > all.size()) {
      throw Error(fmt::format("{} {}: the markers of that name in {} are numbered from 1 to {}", option, text,
                              title_, all.size()));
    }
    return {all[number - 1]};
  }

 private:
  Markers named(std::string_view name) const {
    Markers all;
    Markers selected;
    for (const UserMarker* marker : by_start_) {
      if (profile_.texts[marker->name] != name) continue;
      all.push_back(marker);
      if (threads_[marker->thread]) selected.push_back(marker);
    }
    return selected.empty() ? all : selected;
  }

  std::string list_of_names() const {
    constexpr size_t kMaxListed = 20;
    std::set<TextId> seen;
    std::vector<std::string_view> names;
    for (const UserMarker* marker : by_start_) {
      if (seen.insert(marker->name).second && names.size() < kMaxListed)
        names.emplace_back(profile_.texts[marker->name]);
    }
    if (names.empty()) return "which has no markers";
    const size_t more = seen.size() - names.size();
    return fmt::format("which has: {}{}", fmt::join(names, ", "),
                       more > 0 ? fmt::format(", and {} more that `jitscope markers` lists", more) : "");
  }

  const Profile& profile_;
  std::vector<bool> threads_;
  std::string_view title_;
  Markers by_start_;
};

// The first time after the marker. A span that did not end lasts as long as the recording.
Nanos time_after(const UserMarker& marker) {
  const Nanos end = marker.time + marker.duration.value_or(0);
  return marker.is_open || end == UINT64_MAX ? UINT64_MAX : end + 1;
}

}  // namespace

MarkerRange resolve_markers(const Profile& profile, const Selection& selection, std::string_view title) {
  const MarkerFinder finder(profile, selection, title);
  MarkerRange range{selection};
  const auto find = [&](const char* option, const std::string& name, const char* choice) {
    Markers markers = finder.find(option, name);
    if (markers.size() > 1) {
      range.notices.push_back(
          fmt::format("{0} has {1} markers named {2}, and {3} takes {4}; '{2}#2' is the second", title,
                      markers.size(), name, option, choice));
    }
    return markers;
  };
  Selection& times = range.selection;
  if (!selection.from_marker.empty())
    times.from = find("--from", selection.from_marker, "the earliest start").front()->time;
  if (!selection.to_marker.empty()) {
    times.to = 0;
    for (const UserMarker* marker : find("--to", selection.to_marker, "the latest end"))
      times.to = std::max(times.to, time_after(*marker));
  }
  if (times.from >= times.to) {
    throw Error(fmt::format("--from must be before --to, but in {} they are at {:.6f}s and {:.6f}s", title,
                            static_cast<double>(times.from) / 1e9, static_cast<double>(times.to) / 1e9));
  }
  times.from_marker.clear();
  times.to_marker.clear();
  return range;
}

}  // namespace jitscope::analysis
