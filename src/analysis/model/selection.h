#pragma once

// Filters a profile by process, thread, time range, function, file and type.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model/profile.h"

namespace re2 {
class RE2;
}

namespace jitscope::analysis {

class CodePattern;

// The part of a profile that the user asked about.
struct Selection {
  std::optional<uint32_t> pid;
  std::string thread;  // A tid, a name, or the first word of a name.
  Nanos from = 0;
  Nanos to = UINT64_MAX;
  std::string from_marker;  // Unless empty, these replace the two times. See marker_range.h.
  std::string to_marker;
  std::string focus;  // Keeps the stacks, loads, deopts and calls that have a function that this matches.
  std::string type;   // Keeps the objects whose type this matches.
  Nanos min_duration = 0;  // Of the calls on the timeline.
  std::string ignore;      // Drops what `focus` would keep. Both match the name or the file.

  bool has_markers() const { return !from_marker.empty() || !to_marker.empty(); }
  bool has_range() const { return from != 0 || to != UINT64_MAX || has_markers(); }
};

// Drops the samples and events outside the selection. Throws Error if it names a process, a thread or a
// marker that is not there. Returns the selection with times in place of its markers.
Selection narrow(Profile& profile, Selection selection);

// By ThreadId: whether the thread is selected. Throws Error as narrow() does.
std::vector<bool> select_threads(const Profile& profile, const Selection& selection);

// Applies a selection to the objects of a heap trace, while the profile is still being loaded.
class ObjectFilter {
 public:
  explicit ObjectFilter(Selection selection);
  ~ObjectFilter();

  bool keeps(const Profile& profile, const Life& life);

 private:
  Selection selection_;
  std::unique_ptr<re2::RE2> type_;  // These three are null if they were not given.
  std::unique_ptr<CodePattern> focus_;
  std::unique_ptr<CodePattern> ignore_;
  std::vector<bool> types_;
};

// By FunctionId: whether the regular expression is found in the name.
std::vector<bool> match_functions(const Profile& profile, const std::string& pattern);

// Why `pattern` is not a regular expression, or "".
std::string pattern_error(const std::string& pattern);

}  // namespace jitscope::analysis
