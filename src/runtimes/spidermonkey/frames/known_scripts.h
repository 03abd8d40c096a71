#pragma once

// Keeps the facts from each script's text that are needed to name its functions. SpiderMonkey's label for a
// function lacks the class, and can be ambiguous. The memory is bounded and never freed, so any thread's
// signal handler can read it.

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/class_outline.h"
#include "javascript/column_shifts.h"
#include "spidermonkey/frames/columns.h"

namespace jitscope::spidermonkey {

// Columns count from 1, in the engine's units.
using javascript::Place;

class KnownScript {
 public:
  struct Function {
    std::string_view name;
    std::string_view class_name;
    Place start;
  };

  // Call before the script is compiled. Of a name that is used for two different texts, only the name is
  // kept.
  static void note(std::string_view file, uint32_t first_line, std::string_view utf8, Columns columns);
  static void note(std::string_view file, uint32_t first_line, std::u16string_view utf16, Columns columns);

  // By the name in a label, where the engine cuts a long one. Null if there is none.
  static const KnownScript* find(std::string_view file);

  // Whole, unless two scripts differ only after the cut.
  std::string_view file() const;

  // Whether the text gives a function this name in quotes, as in `'GET /users'() {}`.
  bool has_quoted_name(std::string_view name) const { return quoted_names_.contains(name); }

  // The function that the engine knows by this name and start, as it is in the file.
  Function as_written(std::string_view name, Place start) const;

 private:
  struct Wrapper {
    std::string name;
    Place start;
  };

  template <class Char>
  static void add(std::string_view file, uint32_t first_line, std::basic_string_view<Char> source,
                  Columns columns);

  void read(std::u16string_view text);
  void read_quoted_names(std::u16string_view text);
  void read_wrappers(std::u16string_view text);
  Place place_of(size_t position) const;

  const KnownScript* next_ = nullptr;
  std::string file_;
  size_t text_hash_ = 0;
  uint32_t first_line_ = 0;
  std::vector<uint32_t> line_starts_;
  std::optional<runtimes::ClassOutline> outline_;
  std::optional<javascript::ColumnShifts> shifts_;
  std::set<std::string, std::less<>> quoted_names_;
  std::map<Place, Wrapper> wrappers_;  // By the start of the body of an async function.
  mutable std::atomic<bool> has_two_texts_ = false;
  mutable std::atomic<bool> has_two_files_ = false;
};

}  // namespace jitscope::spidermonkey
