#pragma once

// Chooses the retaining paths that a page holds: the heaviest of each type, and those that grew most between
// any two snapshots. A path that is kept in one snapshot is kept in all that have it, so the page can
// subtract.

#include "analysis/heap/kept_paths.h"
#include "cli/page/heap_steps.h"

namespace jitscope::cli {

class PagePaths {
 public:
  // Adds the paths of a snapshot.
  void add(const HeapSteps& steps, std::span<const std::vector<analysis::RankedPath>> by_type,
           std::span<const analysis::TypeTotal> wanted_types, const analysis::KeptPaths& objects);

  // An array with a table for each snapshot.
  void write(JsonWriter& json, HeapTexts& texts);

 private:
  struct Row {
    HeapStep step;
    uint32_t parent = 0;
    uint32_t shape = 0;
    uint32_t example = 0;  // Among the kept objects; 0 if it is not kept.
    uint64_t count = 0;
    uint64_t self = 0;
    uint64_t retained = 0;
    bool repeats = false;
    bool is_of_wanted_type = false;
  };
  using Rows = std::vector<Row>;

  void want_grown(const Rows& now, const std::vector<uint64_t>& old_bytes);
  void write_table(JsonWriter& json, const Rows& rows, HeapTexts& texts,
                   HashInterner<uint32_t>& shapes) const;

  std::vector<Rows> snapshots_;
  HeapTexts texts_;  // Of all rows, of which few are written.
  // A hash could be matched against guesses at a key, so the page gets numbers.
  HashInterner<uint64_t> shapes_;
  std::vector<bool> is_wanted_;  // By shape.
};

// The paths of a type that a page shows even without a comparison.
std::span<const analysis::RankedPath> heaviest_paths(std::span<const analysis::RankedPath> ranked);

}  // namespace jitscope::cli
